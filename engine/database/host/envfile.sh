# Reads the file at d_file as data. Each NAME=value becomes the variable
# d_env_NAME, which is not exported. Nothing in the file is run.

# d_expand puts earlier values in place of ${NAME} in d_value.
d_expand() {
	d_rest=$d_value d_value=
	while :; do
		case $d_rest in *'${'*'}'*) ;; *) break ;; esac
		d_value=$d_value${d_rest%%'${'*} d_rest=${d_rest#*'${'}
		d_inner=${d_rest%%'}'*} d_rest=${d_rest#*'}'}
		case ${d_inner%%:-*} in
		'' | *[!A-Za-z0-9_]*) d_part= ;;
		*) eval "d_part=\$d_env_${d_inner%%:-*}" ;;
		esac
		case $d_part,$d_inner in
		,*:-*) d_part=${d_inner#*:-} ;;
		,*) d_part='${'$d_inner'}' ;;
		esac
		d_value=$d_value$d_part
	done
	d_value=$d_value$d_rest
}

# d_unquote takes d_value up to its closing double quote, or sets d_open.
d_unquote() {
	d_rest=$d_value d_value=
	while :; do
		d_part=${d_rest%%[\"\\]*}
		d_value=$d_value$d_part d_rest=${d_rest#"$d_part"}
		case $d_rest in
		'') d_open='"' && return ;;
		\"*) return ;;
		\\\"*) d_value=$d_value\" d_rest=${d_rest#??} ;;
		\\\\*) d_value=$d_value\\ d_rest=${d_rest#??} ;;
		\\\$*) d_value=$d_value\$ d_rest=${d_rest#??} ;;
		*) d_value=$d_value\\ d_rest=${d_rest#?} ;;
		esac
	done
}

case $d_file in '~/'*)
	d_part=$HOME
	case $d_sudo,$SUDO_USER in 1,*[!A-Za-z0-9_.@-]*) ;; 1,?*) eval "d_part=~$SUDO_USER" ;; esac
	d_file=$d_part${d_file#?}
	;;
esac
[ -f "$d_file" ] && [ -r "$d_file" ] ||
	d_fail "the env file $d_file is missing or cannot be read; mend envFile in the registry, or pass sudo"
d_open=
while read -r d_line || [ -n "$d_line" ]; do
	# The further lines of a quoted value, such as a key, are no settings.
	if [ -n "$d_open" ]; then
		case $d_line in *"$d_open"*) d_open= ;; esac
		continue
	fi
	d_line=${d_line#"$d_bom"}
	d_line=${d_line%"$d_cr"}
	case $d_line in export[[:blank:]]*) d_line=${d_line#export} ;; esac
	case $d_line in *=*) ;; *) continue ;; esac
	d_key=${d_line%%=*} d_value=${d_line#*=}
	d_key=${d_key#"${d_key%%[![:blank:]]*}"}
	d_key=${d_key%"${d_key##*[![:blank:]]}"}
	case $d_key in '' | *[!A-Za-z0-9_]*) continue ;; esac
	d_part=${d_value#"${d_value%%[![:blank:]]*}"}
	case $d_part in
	\'*\'*) d_value=${d_part#?} && d_value=${d_value%%\'*} ;;
	\'*) d_open=\' && continue ;;
	\"*)
		d_value=${d_part#?}
		d_unquote
		d_expand
		;;
	*)
		d_value=${d_value%%[[:blank:]]#*}
		d_value=${d_value#"${d_value%%[![:blank:]]*}"}
		d_value=${d_value%"${d_value##*[![:blank:]]}"}
		d_expand
		;;
	esac
	eval "d_env_$d_key=\$d_value"
done <"$d_file"
