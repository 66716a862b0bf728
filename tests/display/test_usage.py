"""What the command says to someone who is still finding their way."""


def test_a_file_in_place_of_a_command_gets_the_command_to_type(run, write):
    write("elm", "notes.txt")
    assert run("notes.txt").failure(2) == "name a command first, as in: fastwc top10 notes.txt"


def test_another_commands_option_is_not_taken_for_a_misspelling(run):
    message = run("stats", "--plot=a.png").failure(2)
    assert message == "stats has no option --plot; see fastwc stats --help"


def test_help_takes_a_command(run):
    assert run("help", "top10").output().startswith(b"usage: fastwc top ")
