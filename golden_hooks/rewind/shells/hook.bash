# Records failed commands for rewind. To use it: eval "$(rewind hook bash)"
__rewind_after_command() {
    local code=$? now=${EPOCHREALTIME-} entry pattern='^ *[0-9]+[ *] (.*)$'
    entry=$(HISTTIMEFORMAT='' builtin history 1 2>/dev/null) || :
    # An unchanged entry means an empty line, or a command that was kept out of the history.
    if [[ $code != 0 && ${__rewind_entry-$entry} != "$entry" ]]; then
        (
            now=${now//[^0-9]/}
            [[ $entry =~ $pattern ]] && builtin printf '%s' "${BASH_REMATCH[1]}" |
                @RECORD@ --exit "$code" --duration "$(((now - ${__rewind_start:-now}) / 1000))"
        ) >&2 2>/dev/null || :
    fi
    __rewind_start=
    __rewind_entry=$entry
    return "$code"
}
if [[ ${PROMPT_COMMAND[*]-} != *__rewind_after_command* ]]; then
    # First, to see the command's own status. With `&&` a failed status trips no ERR trap.
    PROMPT_COMMAND="__rewind_after_command && :"$'\n'"${PROMPT_COMMAND-}"
fi
# Bash expands PS0 just before a command runs. This prints nothing, and leaves the DEBUG trap free.
if [[ ${EPOCHREALTIME-} && ${PS0-} != *__rewind_start* ]] && shopt -q promptvars; then
    PS0=${PS0-}'${PS0:0:$((__rewind_start = ${EPOCHREALTIME//[^0-9]/}, 0))}'
fi
