"""The scripts that bash, zsh and fish load, and the answers that they get.

A script hands over the line up to the cursor. The answer's first line is `file`, `dir` or `plain`, and the values
follow `plain`. click's own scripts are not used: they put a value on bash's line unquoted, and cut fish's at a comma.
"""

import os
import re
import shlex
from contextlib import suppress

import click
from click.shell_completion import CompletionItem, ShellComplete, split_arg_string

from lamina.cli.completers import FILES, FOLDERS
from lamina.core.text.display import one_line

SCRIPTS = {
    "bash": """\
# Tab completion for lamina
_lamina() {
    local kind value
    COMPREPLY=()
    {
        read -r kind
        while IFS= read -r value; do COMPREPLY+=("$value"); done
    } < <(command lamina completion bash --line "${COMP_LINE:0:COMP_POINT}" --word "$2" 2>/dev/null)
    case $kind in
        file) compopt -o default 2>/dev/null ;;
        dir) compopt -o dirnames 2>/dev/null ;;
    esac
    return 0
}
complete -F _lamina lamina""",
    "zsh": """\
#compdef lamina
_lamina() {
    local line="${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX"
    local -a answer values
    answer=("${(@f)$(command lamina completion zsh --line "$line" <${TTY:-/dev/null} 2>/dev/null)}")
    values=("${(@)answer[2,-1]}")
    compset -P 1 '--*='
    case $answer[1] in
        file) _files ;;
        dir) _files -/ ;;
        *) _describe -V lamina values ;;
    esac
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _lamina "$@"
else
    (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
    compdef _lamina lamina
fi""",
    "fish": """\
# Tab completion for lamina
function __lamina_complete
    set -l answer (command lamina completion fish --line (commandline -cp | string collect) 2>/dev/null)
    switch "$answer[1]"
        case file
            complete --do-complete "__lamina_takes_a_file "(commandline -ct)
        case dir
            __fish_complete_directories (commandline -ct) ''
        case plain
            string join -- \\n $answer[2..-1]
    end
end
complete --command lamina --erase
complete --command lamina --no-files --keep-order --arguments '(__lamina_complete)'""",
}
_CURSOR = "\0"
_LONGEST_HINT = 70


def answer(root: click.Command, shell: str, line: str, word: str) -> list[str]:
    """`word` is the end of the line that bash will replace."""
    *words, last = split_arg_string(line + _CURSOR)
    start, items = last.removesuffix(_CURSOR), []
    program = next((at for at, each in enumerate(words) if os.path.basename(each) == "lamina"), 0)
    with suppress(Exception):  # a line that is half typed may be anything
        items = ShellComplete(root, {}, "lamina", "").get_completions(words[program + 1 :], start)
    if items and items[0].type in (FILES, FOLDERS):
        return [items[0].type]
    flag = "".join(start.partition("=")[:2]) if start.startswith("--") and "=" in start else ""
    items = [item for item in items if item.value.isprintable()]
    if shell == "bash":
        return ["plain", *filter(None, (_for_bash(flag + item.value, line, start, word) for item in items))]
    if shell == "zsh":
        return ["plain", *(re.sub(r"[\\:]", r"\\\g<0>", item.value) + _hint(":", item) for item in items)]
    return ["plain", *(flag + item.value + _hint("\t", item) for item in items)]


def _for_bash(value: str, line: str, start: str, word: str) -> str:
    """bash quotes nothing itself, and replaces only what follows the last `=`, `:` or open quote."""
    try:
        shlex.split(line + _CURSOR)
    except ValueError:
        rest = value[len(start) - len(word) :]
        return "" if re.search(r"""["'\\$`!]""", rest) else rest
    typed = "".join(split_arg_string(word))
    return re.sub(r"[^\w@%+=:,./\x80-\U0010ffff-]", r"\\\g<0>", value[len(start) - len(typed) :])


def _hint(separator: str, item: CompletionItem) -> str:
    text = one_line((item.help or "").partition("[default")[0])
    text = text if len(text) <= _LONGEST_HINT else f"{text[: _LONGEST_HINT - 1]}…"
    return separator + text if text else ""
