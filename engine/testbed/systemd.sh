# Process 1 of the namespaces around a systemd container. The container's disk
# is in memory and survives a reboot inside; everything ends when stdin closes.
# Arguments: the image, a folder to show at /fixture, and the cgroups to join.
set -eu
image=$1 fixture=$2
shift 2

# Two systemds in one cgroup would take each other's processes for their own.
for cgroup; do echo 0 >"$cgroup/cgroup.procs"; done
mount -t proc proc /proc
mount -t tmpfs run /run
cd /run
mkdir upper work root
mount -t overlay root -o "lowerdir=$image,upperdir=upper,workdir=work" root

install -m 644 "$fixture/key.pub" root/etc/ssh/authorized_keys
echo testbed >root/etc/hostname
mkdir -p root/var/log/journal
units=root/etc/systemd/system
# The network and the clock are the machine's: start nothing that would use them.
rm -rf "$units"/*.wants "$units"/sshd.service "$units"/dbus-*
ln -s /dev/null "$units/console-getty.service"
mkdir "$units/multi-user.target.wants"
ln -s ../ssh.service "$units/multi-user.target.wants/"
cat >"$units/ssh.service" <<UNIT
[Unit]
After=dbus.service systemd-user-sessions.service
[Service]
RuntimeDirectory=sshd
ExecStart=/usr/sbin/sshd -D -E /fixture/log -f /fixture/sshd_config
UNIT
# systemd enables every unit anew on a machine that has no id yet.
tr -d - </proc/sys/kernel/random/uuid >root/etc/machine-id

# 133 is how systemd-nspawn reports a reboot.
while
	status=0
	systemd-nspawn --quiet --boot --directory root --machine testbed --bind "$fixture:/fixture" --console=pipe \
		--register=no --keep-unit --link-journal=no --resolv-conf=off --timezone=off || status=$?
	[ "$status" = 133 ]
do :; done </dev/null &
read -r _
