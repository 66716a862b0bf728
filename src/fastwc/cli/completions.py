"""Scripts that complete a command line in bash, zsh and fish.

shtab's scripts would complete nothing after `top25`, and in bash and zsh nothing after `--tokens=`.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from shlex import quote

from fastwc.counting.backend import KERNELS
from fastwc.counting.measures.breakdown import SORTS
from fastwc.inputs.formats import RECORD_FORMATS
from fastwc.options.catalog import Command, Option
from fastwc.results.write.formats import TEXT_FORMATS
from fastwc.tokens.rule import DOCUMENTS, KINDS, SCOPES

Commands = Mapping[str, Command]

_CHOICES: dict[str, Sequence[str]] = {
    "document": [*DOCUMENTS],
    "format": [*TEXT_FORMATS],
    "kernel": [*KERNELS],
    "ngram_within": [*SCOPES],
    "records": [*RECORD_FORMATS],
    "sort": [*SORTS],
    "tokens": [*KINDS],
}
_PATHS = {"FILE", "DIR"}

_BASH = """\
# In ~/.bashrc: eval "$(fastwc completions bash)"
_fastwc() {
    local word=$2 flag=$3 words=
    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
    [[ ${COMP_WORDS[COMP_CWORD]} == = ]] && word=
    if ((COMP_CWORD == 1)); then
        words='%(commands)s --help --version'
    elif [[ $word == -* ]]; then
        case ${COMP_WORDS[1]} in
%(flags)s
        esac
    else
        case $flag in
        completions) words='%(shells)s' ;;
%(values)s
        *) return ;; # The shell offers files.
        esac
    fi
    COMPREPLY=($(compgen -W "$words" -- "$word"))
    compopt +o default 2>/dev/null # The bash of macOS has no compopt.
}
complete -o default -F _fastwc fastwc
"""

_ZSH = """\
#compdef fastwc
# In ~/.zshrc, after compinit: eval "$(fastwc completions zsh)"
_fastwc() {
    if ((CURRENT == 2)); then
        local commands=(
%(commands)s
        )
        _describe command commands
        return
    fi
    shift words
    ((CURRENT--))
    case $words[1] in
%(cases)s
    esac
}
if [[ $funcstack[1] == _fastwc ]]; then _fastwc; else compdef _fastwc fastwc; fi
"""

_FISH = """\
# Save as ~/.config/fish/completions/fastwc.fish
function __fastwc_command_is
    string match --quiet --regex -- "^$argv[1][0-9]*\\$" (commandline -opc)[2]
end
complete -c fastwc -n __fish_use_subcommand -f -l help -l version
complete -c fastwc -n '__fastwc_command_is completions' -f -a '%(shells)s'
%(lines)s
"""


def _bash(commands: Commands) -> str:
    flags, values = [], {}
    for name, command in commands.items():
        listed = " ".join(flag for option in command.options for flag in option.flags)
        flags.append(f"        {_case(name)}) words='{listed}' ;;")
        for option in command.options:
            if option.values and option.values[0] not in _PATHS:
                values[" | ".join(option.flags)] = " ".join(_CHOICES.get(option.keyword, ()))
    return _BASH % {
        "commands": " ".join(commands),
        "shells": " ".join(SHELLS),
        "flags": "\n".join(flags),
        "values": "\n".join(f"        {f}) words='{words}' ;;" for f, words in values.items()),
    }


def _zsh(commands: Commands) -> str:
    cases = []
    for name, command in commands.items():
        rest = f"1:shell:({' '.join(SHELLS)})" if name == "completions" else "*:file:_files"
        specs = [*(spec for option in command.options for spec in _zsh_specs(option)), rest]
        call = " \\\n            ".join(["_arguments", *map(quote, specs)])
        cases.append(f"    {_case(name)})\n        {call} ;;")
    described = (quote(f"{name}:{command.summary}") for name, command in commands.items())
    return _ZSH % {
        "commands": "\n".join(f"            {text}" for text in described),
        "cases": "\n".join(cases),
    }


def _zsh_specs(option: Option) -> Iterator[str]:
    offer = " "
    if choices := _CHOICES.get(option.keyword):
        offer = f"({' '.join(choices)})"
    elif _PATHS.intersection(option.values):
        offer = "_files -/" if "DIR" in option.values else "_files"
    values = "".join(f":{name}:{offer}" for name in option.values)
    meaning = re.sub(r"[][\\:]", r"\\\g<0>", option.meaning)
    for flag in option.flags:
        joined = "=" if flag.startswith("--") and len(option.values) == 1 else ""
        yield f"{'*' if option.repeats else ''}{flag}{joined}[{meaning}]{values}"


def _fish(commands: Commands) -> str:
    lines = []
    for name, command in commands.items():
        lines.append(f"-n __fish_use_subcommand -f -a {name} -d {_fish_quote(command.summary)}")
        for option in command.options:
            words = [f"-n '__fastwc_command_is {name}'"]
            words += [f"-l {f[2:]}" if f.startswith("--") else f"-s {f[1]}" for f in option.flags]
            if option.values:
                words.append("-r" if option.values[0] in _PATHS else "-x")
            if choices := _CHOICES.get(option.keyword):
                words.append(f"-a '{' '.join(choices)}'")
            lines.append(" ".join([*words, "-d", _fish_quote(option.meaning)]))
    return _FISH % {
        "shells": " ".join(SHELLS),
        "lines": "\n".join(f"complete -c fastwc {line}" for line in lines),
    }


def _fish_quote(text: str) -> str:
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"


def _case(name: str) -> str:
    """Return the shell pattern for a command. `top` may end in a number."""
    return "top*" if name == "top" else name


SHELLS: dict[str, Callable[[Commands], str]] = {"bash": _bash, "zsh": _zsh, "fish": _fish}
