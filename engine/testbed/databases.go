//go:build real

package testbed

import (
	"fmt"
	"testing"
)

// Databases is OpenSSH in a container that also has the clients and servers of
// PostgreSQL, MariaDB and SQLite. No database server runs until it is started.
func Databases(t testing.TB) *Host {
	t.Helper()
	h := newOpenSSHHost(t, nil)
	h.boot(t, "databases", sshdListening, runSSHD)
	return h
}

// StartPostgres starts PostgreSQL on a loopback port, where it wants a password,
// and on its usual socket, where it wants a peer.
func (h *Host) StartPostgres(t testing.TB) (port int) {
	t.Helper()
	port = FreePort(t)
	h.Root(t, fmt.Sprintf(`cd /; install -d -o postgres /run/postgresql
		runuser -u postgres -- /usr/lib/postgresql/*/bin/pg_ctl start -D ~postgres/data -l ~postgres/log \
			-o '-p %d -h 127.0.0.1 -c fsync=off -c jit=off -c shared_buffers=16MB' || { cat ~postgres/log; exit 1; }`, port))
	return port
}

// StartMariaDB starts MariaDB on a loopback port and its usual socket. Root logs in as a peer.
func (h *Host) StartMariaDB(t testing.TB) (port int) {
	t.Helper()
	port = FreePort(t)
	h.Root(t, fmt.Sprintf(`install -d -o mysql /run/mysqld
		mariadbd --no-defaults --user=mysql --datadir=/var/lib/mysql/data --socket=/run/mysqld/mysqld.sock --skip-name-resolve \
			--bind-address=127.0.0.1 --port=%d --innodb-log-file-size=4M --innodb-buffer-pool-size=16M --innodb-use-native-aio=0 \
			--character-set-server=utf8mb4 --max-allowed-packet=64M >/var/log/mariadb 2>&1 &
		until mariadb-admin ping >/dev/null 2>&1; do kill -0 $! || { cat /var/log/mariadb; exit 1; }; sleep 0.05; done`, port))
	return port
}

// RunPostgresContainer runs PostgreSQL in the engine from StartDocker, with no
// network, and with a password needed even on its socket. The script for psql
// makes the roles and data. The container has the databases image's programs.
func (h *Host) RunPostgresContainer(t testing.TB, name, dockerOptions, script string) {
	t.Helper()
	h.Put(t, name+".sql", script)
	h.Root(t, fmt.Sprintf(`image=%[1]s
		docker run -d --name %[2]s --network none %[3]s -v $image/usr:/usr:ro -v $image/usr/lib:/lib:ro \
			-v $image/usr/lib64:/lib64:ro -v $image/etc/passwd:/etc/passwd:ro -v $image/etc/group:/etc/group:ro \
			-v $image/var/lib/postgresql/data:/seed:ro --tmpfs /var/run/postgresql:mode=1777 \
			-e PATH=$(echo /usr/lib/postgresql/*/bin):/bin %[4]s sh -ec '
				cp -a /seed /tmp/data
				printf "%%s\n" "local all postgres trust" "local all all scram-sha-256" >/tmp/data/pg_hba.conf
				exec /usr/bin/setpriv --reuid postgres --regid postgres --clear-groups \
					postgres -D /tmp/data -h "" -c fsync=off -c jit=off -c shared_buffers=16MB'
		until docker exec %[2]s pg_isready -q; do
			[ "$(docker inspect -f '{{.State.Running}}' %[2]s)" = true ] || { docker logs %[2]s; exit 1; }
		done
		docker exec -i %[2]s psql -q -U postgres -v ON_ERROR_STOP=1 </fixture/%[2]s.sql`,
		Image(t, "databases"), name, dockerOptions, DockerImage))
}
