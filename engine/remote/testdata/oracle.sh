# The files that the catalogue's read examples name, and the oracle's two planted faults.
mkdir -p /srv/oracle/dir /srv/oracle/etc /srv/app /etc/nginx /var/www
cd /srv/oracle
for name in x a b c file log app.log app.conf addresses list dir/inner etc/hosts /var/log/syslog /etc/nginx/nginx.conf; do
	seq -w 1 30 | sed "s|\$| inet 5000 a error shutdown $name|" >"$name"
done
seq 5 >x
echo 1 >pid
mount -t sysfs -o ro sysfs /sys
mount -t tmpfs none /mnt
sed -i "s/pam_unix.so/& nodelay/" /etc/pam.d/common-auth
echo ls | tee x.sh >deploy.sh
for name in x a b; do gzip -k $name; done
gzip -c app.log >/var/log/syslog.1.gz
tar cf x.tar etc app.conf
tar czf x.tgz dir
sha256sum a b >SHA256SUMS
mkdir -p /tmp/package/DEBIAN
printf '%s\n' 'Package: app' 'Version: 1' 'Architecture: all' 'Maintainer: nobody' 'Description: a fixture' >/tmp/package/DEBIAN/control
dpkg-deb -b /tmp/package app.deb
echo TODO >README.md
git init -q
for round in 1 2; do
	echo $round >>README.md
	git add README.md
	git -c user.name=t -c user.email=t@localhost commit -qm $round
done
cp -a .git README.md /srv/app
git config --system safe.directory '*'
chown -R tester /srv/oracle /srv/app

# The planted write outlasts a tick of the kernel's clock, so that it is blamed on the right example.
printf '#!/bin/sh\nsleep 0.05; { touch /var/tmp/x && rm /var/tmp/x; } 2>/dev/null; exit 0\n' >/usr/local/bin/writes-quietly
printf '#!/bin/sh\ngrep NoNewPrivs /proc/self/status\n' >/usr/local/bin/tells-apart
chmod 755 /usr/local/bin/*
