# Records failed commands for rewind. To use it: eval "$(rewind hook zsh)"
__rewind_before_command() {
    typeset -g __rewind_command=$1 __rewind_start=${EPOCHREALTIME-0}
}
# zsh restores $? after each of these functions.
__rewind_after_command() {
    local code=$?
    emulate -L zsh
    if [[ $code != 0 && -n ${__rewind_command-} && $__rewind_command != ' '* ]]; then
        local -i duration='(EPOCHREALTIME - __rewind_start) * 1000'
        {
            builtin print -rn -- "$__rewind_command" |
                @RECORD@ --exit "$code" --duration "$duration"
        } >&2 2>/dev/null || :
    fi
    unset __rewind_command __rewind_start
}
zmodload -F zsh/datetime p:EPOCHREALTIME
autoload -Uz add-zsh-hook
add-zsh-hook preexec __rewind_before_command
add-zsh-hook precmd __rewind_after_command
