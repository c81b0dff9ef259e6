# p_df SECONDS LABEL [PATH] succeeds unless df hung.
p_df() {
	p_ask "blocks $2" "$1" df -Pk ${3:+"$3"}
	case $? in 124 | 137) return 1 ;; esac
	p_ask "inodes $2" "$1" df -Pi ${3:+"$3"}
	return 0
}

# One dead mount holds up df for all, so then each is asked alone: local disks first, and up to three that hang.
p_disks() {
	p_section mounts cat /proc/mounts
	p_df 3 '' && return
	p_hung=
	for p_pass in local other; do
		while read -r p_device p_point p_type p_rest; do
			case $p_pass:$p_device:$p_type in
			*:squashfs) continue ;;
			local:/dev/* | local:*:zfs) ;;
			local:* | other:/dev/*) continue ;;
			*:nfs* | *:cifs | *:smb* | *:ceph | *:9p | *:lustre | *:virtiofs | *:fuse | *:fuse.*) ;;
			*) [ "$p_point" = / ] || continue ;;
			esac
			# /proc/mounts writes a space as \040, and may go on with a digit.
			p_df 1 "$p_point" "$(printf %b "$(printf %s "$p_point" | sed 's/\\/\\0/g')")" || p_hung=x$p_hung
			[ "$p_hung" != xxx ] || return 0
		done </proc/mounts
	done
}
