# Records failed commands for rewind. To use it: eval "$(rewind hook bash)"
__rewind_after_command() {
    local code=$? entry pattern='^ *[0-9]+[ *] (.*)$'
    entry=$(HISTTIMEFORMAT='' builtin history 1 2>/dev/null) || :
    # An unchanged entry means an empty line, or a command that was kept out of the history.
    if [[ $code != 0 && ${__rewind_entry-$entry} != "$entry" ]]; then
        (
            [[ $entry =~ $pattern ]] && builtin printf '%s' "${BASH_REMATCH[1]}" |
                @RECORD@ --exit "$code"
        ) >/dev/null 2>&1 || :
    fi
    __rewind_entry=$entry
    return "$code"
}
if [[ ${PROMPT_COMMAND[*]-} != *__rewind_after_command* ]]; then
    # First, to see the command's own status. With `&&` a failed status trips no ERR trap.
    PROMPT_COMMAND="__rewind_after_command && :"$'\n'"${PROMPT_COMMAND-}"
fi
