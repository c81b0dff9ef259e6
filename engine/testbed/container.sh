# Process 1 of a disposable container, in new mount, pid, IPC and UTS namespaces.
# Every write lands in memory, and the container ends when stdin closes.
# Arguments: the image, a folder to show at /fixture, and the server's command.
set -eu
image=$1 fixture=$2 server=$3

mkdir "$fixture/mnt"
cd "$fixture"
mount -t tmpfs scratch mnt
cd mnt
mkdir upper work root
mount -t overlay root -o "lowerdir=$image,upperdir=upper,workdir=work" root
cd root
mkdir -p fixture old proc dev run/sshd
mount --bind "$fixture" fixture
mount -t proc proc proc
mount -t tmpfs -o mode=755 dev dev
mkdir dev/pts
mkdir -m 1777 dev/shm
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 pts dev/pts
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty dev/
ln -s pts/ptmx dev/ptmx
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr
hostname testbed

pivot_root . old
hash -r
umount -l /old
# bash reaps orphans while it waits; the other image has only busybox.
exec "$(command -v bash || command -v sh)" -c "{ $server; } </dev/null & read -r _"
