# shellcheck shell=bash
# Completion for jobeff. It asks the program only for --help and -e, which read no store and
# never contact Slurm, and it needs nothing from the bash-completion package.

_jobeff_commands() {
	"$1" --help 2>/dev/null | sed -n 's/^  \([a-z]\{1,\}\) .*/\1/p'
}

# A line for each option: its letter or -, its name, its argument or -, and its help.
_jobeff_options() {
	"$1" "$2" --help 2>/dev/null | sed -En -e 's/^      --/  -, --/' \
		-e 's/^  (-[[:alpha:]]?), (--[^ ]+)  /  \1, \2 - /' \
		-e 's/^  (-[[:alpha:]]?), (--)/\1 \2/p'
}

_jobeff_fields() {
	"$1" "$2" -e 2>/dev/null | cut -d ' ' -f 1
}

# Offers those of the words in $1 that, after the text $2, continue the caller's $cur.
_jobeff_offer() {
	local before=${2-} word
	while read -r word; do
		[[ -n $word && $before$word == "$cur"* ]] && COMPREPLY+=("$before$word")
	done < <(tr -s ', ' '\n' <<<"$1")
}

_jobeff_offer_files() {
	compopt -o default 2>/dev/null # readline's own, which knows about quotes and ~
}

_jobeff_offer_value() {
	local program=$1 command=$2 name=$3 argument=$4 help=$5 before=
	[[ $argument == *,... && $cur == *,* ]] && before=${cur%,*},
	case $argument in
	STORE) _jobeff_offer_files ;;
	KEY,...) _jobeff_offer "$help" "$before" ;;
	KIND) help=${help#*: } && _jobeff_offer "${help/ or / }" ;;
	STATE,...) # --help names only two
		_jobeff_offer "BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY
			PREEMPTED REQUEUED RESIZING TIMEOUT" "$before"
		;;
	FIELD,...)
		[[ ${cur#"$before"} == [+-]* ]] && before=${cur:0:${#before}+1}
		_jobeff_offer "$(_jobeff_fields "$program" "$command")" "$before"
		[[ $name == --format ]] && _jobeff_offer all "$before"
		;;
	esac
	[[ $argument == *,... ]] && compopt -o nospace 2>/dev/null # a comma may follow
}

_jobeff() {
	local IFS=$' \t\n' program=${1/#\~\//$HOME/} cur=$2 option=$3 command=${COMP_WORDS[1]}
	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		_jobeff_offer "$(_jobeff_commands "$program")"
		[[ $cur == -* ]] && _jobeff_offer "--help --version"
		return 0
	fi

	# Bash makes three words of --name=value.
	[[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
	local letter name argument help names=
	while read -r letter name argument help; do
		names+=" $name"
		if [[ $argument != - && $option != - && ($option == "$letter" || $option == "$name") ]]; then
			_jobeff_offer_value "$program" "$command" "$name" "$argument" "$help"
			return 0
		fi
	done < <(_jobeff_options "$program" "$command")

	# An operand is a file, or an id, which may be given as the job's output file.
	if [[ $cur != -* && $("$program" "$command" --help 2>/dev/null) == *"[OPTION...] "* ]]; then
		_jobeff_offer_files
	else
		_jobeff_offer "$names"
	fi
	return 0
}

complete -F _jobeff jobeff
