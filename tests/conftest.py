pytest_plugins = ["servers", "wordcount"]
