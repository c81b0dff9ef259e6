# Fills in what the registry left empty of d_user, d_password, d_name, d_host and
# d_port, from a container's environment or an env file. No message has a value.
#
# Given: d_source ("d_env_" for an env file), d_schemes and d_prefixes (how this
# engine's URLs and variables start) and d_admin (its administrator).

# d_get sets d_value to the first of the variables that is set, or whose NAME_FILE is.
d_get() {
	for d_key; do
		eval "d_value=\${$d_source$d_key-} d_part=\${$d_source${d_key}_FILE-}"
		if [ -z "$d_value" ] && [ -n "$d_part" ]; then
			[ -r "$d_part" ] || d_fail "the file that ${d_key}_FILE names cannot be read; mend that, or give user and password in the registry"
			IFS= read -r d_value <"$d_part"
		fi
		[ -z "$d_value" ] || return 0
	done
}

# d_decode sets d_value to a part of a URL, without its percent signs.
d_decode() {
	d_rest=$1 d_value=
	while :; do
		case $d_rest in *%*) ;; *) break ;; esac
		d_value=$d_value${d_rest%%\%*} d_rest=${d_rest#*%}
		case $d_rest in
		[0-9A-Fa-f][0-9A-Fa-f]*)
			d_part=$((0x${d_rest%"${d_rest#??}"})) d_rest=${d_rest#??}
			d_value=$d_value$(printf "\\$((d_part / 64))$((d_part / 8 % 8))$((d_part % 8))")
			;;
		*) d_value=$d_value% ;;
		esac
	done
	d_value=$d_value$d_rest
}

# d_offer takes what is still wanted from one set of settings: d_u, d_w (the
# password), d_n, d_h and d_p. A password is only taken with its own user.
d_offer() {
	[ -z "$d_u$d_w$d_n$d_h" ] || d_found=1
	d_name=${d_name:-$d_n}
	if [ -z "$d_placed" ] && [ -n "$d_h$d_p" ]; then
		case $d_h in
		/*) d_socket=$d_h d_h= ;;
		\[*\]:*) d_p=${d_h##*:} d_h=${d_h%:*} ;;
		*:*:*) ;;
		*:/*) d_socket=${d_h#*:} d_h= ;;
		*:*) d_p=${d_h#*:} d_h=${d_h%:*} ;;
		esac
		d_h=${d_h#\[}
		d_host=${d_h%\]} d_port=${d_port:-$d_p} d_placed=1
	fi
	if [ -z "$d_known" ] && [ -n "$d_u$d_w" ] && [ "${d_user:-${d_u:-$d_admin}}" = "${d_u:-$d_admin}" ]; then
		d_user=${d_u:-$d_admin} d_password=${d_password:-$d_w} d_known=1
	fi
}

d_from_url() {
	d_get DATABASE_URL DB_URL
	d_url=$d_value d_part=
	for d_key in $d_schemes; do
		case $d_url in "$d_key"*://*) d_part=1 ;; esac
	done
	[ -n "$d_part" ] || return 0
	d_url=${d_url#*://} d_u= d_w= d_n= d_p= d_options=
	case $d_url in *@*)
		d_login=${d_url%@*} d_url=${d_url##*@}
		d_decode "${d_login%%:*}" && d_u=$d_value
		case $d_login in *:*) d_decode "${d_login#*:}" && d_w=$d_value ;; esac
		;;
	esac
	case $d_url in *\?*) d_options=${d_url#*\?}\& d_url=${d_url%%\?*} ;; esac
	case $d_url in */*) d_decode "${d_url#*/}" && d_n=$d_value ;; esac
	d_decode "${d_url%%/*}" && d_h=$d_value
	while [ -n "$d_options" ]; do
		d_key=${d_options%%\&*} d_options=${d_options#*\&}
		d_decode "${d_key#*=}"
		case $d_key in
		user=*) d_u=$d_value ;;
		password=*) d_w=$d_value ;;
		host=* | socket=* | unix_socket=*) d_h=$d_value ;;
		port=*) d_p=$d_value ;;
		sslmode=*) [ -n "$d_beside" ] || export PGSSLMODE="$d_value" ;;
		sslrootcert=*) [ -n "$d_beside" ] || export PGSSLROOTCERT="$d_value" ;;
		esac
	done
	d_offer
}

d_from_variables() {
	d_get "$1USER" "$1USERNAME" && d_u=$d_value
	d_get "$1PASSWORD" "$1PASS" && d_w=$d_value
	d_get "$1DB" "$1DATABASE" "$1NAME" && d_n=$d_value
	d_get "$1HOST" && d_h=$d_value
	d_get "$1PORT" && d_p=$d_value
	# MYSQL_ROOT_HOST says where root may come from, and Docker's links put a URL in _PORT.
	case $1 in *ROOT_) d_h= ;; esac
	case $d_p in *[!0-9]*) d_p= ;; esac
	d_offer
}

# Beside the database server, an address in the settings is how others reach it,
# and the variables that set the server up come before an application's URL.
d_beside=$d_docker d_found= d_known=
if [ -z "$d_source" ]; then
	for d_key in postgres mariadbd mysqld; do
		! command -v $d_key >/dev/null || d_beside=1
	done
fi
d_placed=$d_host$d_socket$d_beside
[ -n "$d_beside" ] || d_from_url
for d_prefix in $d_prefixes DB_ DATABASE_; do
	d_from_variables "$d_prefix"
done
[ -z "$d_beside" ] || d_from_url
[ -z "$d_beside" ] || d_user=${d_user:-$d_admin}
[ -n "$d_found" ] || [ -z "$d_source" ] ||
	d_fail "the env file $d_file has no settings for this engine, such as DATABASE_URL or DB_USER and DB_PASSWORD; mend envFile in the registry"
case $d_name in -* | *=* | *://*)
	d_fail "the database name that was found is a connection string or starts with a dash; give database in the registry"
	;;
esac
