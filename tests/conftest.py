import os

# A CPU that lacks AVX-512 then lists an emulation of that kernel, last.
os.environ["FASTWC_EMULATE_AVX512"] = "1"

pytest_plugins = ["servers", "wordcount"]
