# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Bash completion for rejit(8). The command's help and tables supply the words.

_rejit_offer()
{
	local word

	while read -r word; do
		[[ $word && $word == "$cur"* ]] && COMPREPLY+=("$word")
	done
}

# _rejit_choices ARGUMENT...: the list with which rejit answers a bad value.
_rejit_choices()
{
	"${words[0]}" "$@" 2>&1 | sed -n 's/.*choose .*from //p' | tr -s ', ' '\n'
}

# _rejit_loaded KEY: its value for each loaded program.
_rejit_loaded()
{
	"${words[0]}" list --json 2>/dev/null | grep -o "\"$1\":\"\?[[:alnum:]_.]*" |
		sed 's/.*[:"]//'
}

_rejit_features()
{
	local i target=()

	for i in "${!words[@]}"; do
		[[ ${words[i]} == --target ]] && target=(--target "${words[i + 1]}")
	done
	echo none
	"${words[0]}" classes "${target[@]}" 2>/dev/null | sed -n '1s/.*features: //p' |
		tr -s ', ' '\n'
}

_rejit_operand()
{
	case $1 in
	accelerate | revert | list | measure | report | dump)
		[[ " ${words[*]:1:cword-1} " =~ \ (id|name|tag|pinned|socket|all)\  ]] ||
			_rejit_offer < <(printf '%s\n' id name tag pinned socket all)
		;;
	prove)
		_rejit_offer < <(printf '%s\n' id name tag pinned socket all)
		_filedir
		;;
	translate | compare | perf)
		_filedir
		;;
	esac
}

_rejit()
{
	local cur prev words cword word command=''

	_init_completion || return
	for word in "${words[@]:1:cword-1}"; do
		[[ $command || $word == -* ]] || command=$word
	done

	case $prev in
	id | name | tag) _rejit_offer < <(_rejit_loaded "$prev") ;;
	socket)		_pids ;;
	--exclude)	_rejit_offer < <(_rejit_loaded name; _rejit_loaded tag) ;;
	--maps-from)	_rejit_offer < <(printf '%s\n' id name tag pinned socket all); _filedir ;;
	--map-size | --program | --seconds | --timeout | --work) ;;
	pinned | --output | --pcap | --file | -F) _filedir ;;
	--type)		_rejit_offer <<<$'xdp\ntc\nsocket' ;;
	--opt)		_rejit_offer <<<$'0\n1' ;;
	--target)	_rejit_offer < <(_rejit_choices classes --target '') ;;
	--pass)		_rejit_offer < <(_rejit_choices dump all --pass '') ;;
	--features)	_rejit_offer < <(_rejit_features) ;;
	*)
		if [[ $cur == -* ]]; then
			_rejit_offer < <("${words[0]}" ${command:+"$command"} --help 2>/dev/null |
				sed -n 's/^  \(--[a-z-]*\) .*/\1/p'; echo --help)
		elif [[ $command ]]; then
			_rejit_operand "$command"
		else
			_rejit_offer < <("${words[0]}" --help |
				sed -n '/^Examples/q; s/^  \([a-z]\+\) .*/\1/p')
		fi
		;;
	esac
	return 0
}

complete -F _rejit rejit
