# Archivers, compressors, and programs that copy or back up trees of files.

tar gtar:
  does: change
  confinable: tar
  why: writes an archive, or the files in one
  syntax: bundle
  help: --help --usage --version --show-defaults
  options: >-
    -t|--list -d|--diff|--compare --test-label -x|--extract|--get -c|--create -r|--append!change -u|--update!change
    -A|--catenate|--concatenate!change --delete!destroy -f|--file=read -C|--directory=dir -O|--to-stdout -v|--verbose
    -z|--gzip|--gunzip|--ungzip -j|--bzip2 -J|--xz -Z|--compress|--uncompress --lzip --lzma --lzop --zstd
    -a|--auto-compress --no-auto-compress --force-local -b|--blocking-factor= -B|--read-full-records -i|--ignore-zeros
    --record-size= -H|--format= --posix -V|--label= --exclude= -X|--exclude-from=read --exclude-backups
    --exclude-caches --exclude-caches-all --exclude-vcs --exclude-vcs-ignores -h|--dereference --hard-dereference
    -K|--starting-file= -N|--newer|--after-date= --newer-mtime= --null --no-null --recursion --no-recursion
    --one-file-system -P|--absolute-names --strip-components= --transform|--xform= --anchored --no-anchored
    --ignore-case --no-ignore-case --wildcards --no-wildcards --wildcards-match-slash --no-wildcards-match-slash
    --checkpoint=? --full-time --utc --quoting-style= -R|--block-number --show-transformed-names --totals=? --warning=
    --occurrence=? -n|--seek --no-seek -S|--sparse --ignore-failed-read --numeric-owner --owner= --group= --mode=
    --mtime= --sort= --acls --no-acls --selinux --no-selinux --xattrs --no-xattrs -m|--touch -k|--keep-old-files
    -p|--preserve-permissions|--same-permissions --same-owner --no-same-owner --no-same-permissions --overwrite
    --index-file=output -g|--listed-incremental=write -T|--files-from=read!change -I|--use-compress-program=!change
    --remove-files!destroy --recursive-unlink!destroy --to-command=!hidden --checkpoint-action=!hidden
    -F|--info-script|--new-volume-script=!hidden --rsh-command=!hidden --rmt-command=!hidden
  operands: text...
  recursive: always
  when:
    - {option: -t -d --test-label, unless: -x -c, does: read}
    - {option: [-x, -O], unless: -c, does: read}
    - {option: -c -r -u, operands: encode...}
    - {option: [-c, -f=-|/dev/null|/dev/stdout], unless: -x, does: read}
    - {option: "-f=*:*", unless: "--force-local -f=/*|./*|../*", does: change, why: opens an archive on another host}
    - {option: [-c, -f=/dev/sd*|/dev/vd*|/dev/xvd*|/dev/nvme*|/dev/mapper/*], unless: -t -x, count: 1+, does: wipe, why: overwrites a disk}
  examples:
    read: [tar tzvf x.tgz, tar -tf x.tar --wildcards '*.conf', tar -xOf x.tar etc/hosts, tar cf - dir | wc -c, tar -df x.tar]
    change:
      - tar czf x.tgz dir
      - tar -xf x.tar -C /srv
      - tar -tf host:x.tar
      - tar -tf x.tar -I ./x
      - tar -tf x.tar --index-file=out
      - tar -cf - -f x.tar dir
      - tar -tf x.tar -T names
    destructive: [tar -xf x.tar --to-command=sh, tar -tf x.tar --checkpoint-action=exec=id, tar cf x.tar --remove-files dir]
    wipe: [tar cf /dev/sda dir]

gzip:
  does: files
  confinable: gzip
  help: -h --help -V --version -L --license
  options: &gzip-options >-
    -c|--stdout|--to-stdout -d|--decompress|--uncompress -f|--force -k|--keep -l|--list -n|--no-name -N|--name
    -q|--quiet -r|--recursive -S|--suffix= -t|--test -v|--verbose --fast --best --rsyncable --synchronous
    -1 -2 -3 -4 -5 -6 -7 -8 -9
  operands: write...
  recursive: -r
  when:
    - &lists {option: -l -t, does: read, operands: list...}
    - &unpacks {option: [-c, -d], does: read, operands: read...}
    - &packs {option: -c, unless: -d, does: read, operands: encode...}
    - &filters {count: 0, does: read}
  examples:
    read: [gzip -dc x.gz, gzip -l x.gz, gzip -9c x | wc -c, cat x | gzip]
    change: [gzip x, gzip -dk x.gz, gzip -c x > x.gz, gzip -S -c x]

gunzip:
  does: files
  confinable: gunzip
  help: -h --help -V --version
  options: *gzip-options
  operands: write...
  recursive: -r
  when: [*lists, {option: -c, does: read, operands: read...}, *filters]
  examples:
    read: [gunzip -c x.gz, gunzip -t x.gz]
    change: [gunzip x.gz]

pigz unpigz:
  does: files
  syntax: ordered # older versions apply an option only to the files after it
  help: -h --help -V --version
  options: [*gzip-options, -p|--processes= -b|--blocksize= -i|--independent -K|--zip -z|--zlib]
  operands: write...
  recursive: -r
  when:
    - {option: -l -t, unless: -d, does: read, operands: list...}
    - *unpacks
    - *packs
    - *filters
    - {any: "-*", does: change, why: has an option after a file}
  examples:
    read: [pigz -dc -p 4 x.gz, pigz -t x.gz]
    change: [pigz x, pigz -t -d x.gz, pigz x -c, pigz -t x.gz -d]

bzip2 bunzip2 pbzip2 lbzip2:
  does: files
  help: -h --help
  options: >-
    -c|--stdout -d|--decompress -z|--compress -t|--test -f|--force -k|--keep -s|--small -q|--quiet -v|--verbose
    -V|--version -L|--license --fast --best -1 -2 -3 -4 -5 -6 -7 -8 -9
  operands: write...
  when:
    - {option: -t, unless: -z -d, does: read, operands: list...} # the last mode given wins
    - *unpacks
    - *packs
    - *filters
  examples:
    read: [bzip2 -dc x.bz2, bzip2 -tv x.bz2]
    change: [bzip2 x, bunzip2 x.bz2, bzip2 -tz x]

xz unxz lzma unlzma:
  does: files
  help: -h --help -H --long-help -V --version
  options: >-
    -z|--compress -d|--decompress|--uncompress -t|--test -l|--list -k|--keep -f|--force -c|--stdout|--to-stdout
    --single-stream --no-sparse -S|--suffix= -F|--format= -C|--check= --ignore-check -e|--extreme --fast --best
    --block-size= -M|--memlimit|--memory= --no-adjust -T|--threads= -q|--quiet -v|--verbose -Q|--no-warn --robot
    --info-memory -0 -1 -2 -3 -4 -5 -6 -7 -8 -9
  operands: write...
  when:
    - &only-lists {option: -l -t, unless: -z -d, does: read, operands: list...}
    - *unpacks
    - *packs
    - *filters
  examples:
    read: [xz -l x.xz, xz -dc x.xz, xz -T0 -c x | wc -c]
    change: [xz x, unxz x.xz, xz -l -d x.xz, xz --files=names]

zstd unzstd zstdmt:
  does: files
  syntax: no-dashdash
  help: -h -H --help -V --version
  # Digits after -T read as a level here, which comes to the same.
  options: &zstd-options >-
    -z|--compress -d|--decompress|--uncompress -t|--test -l|--list -c|--stdout -k|--keep -f|--force -q|--quiet
    -v|--verbose -r -T --threads=? --long=? --fast=? --ultra --adapt=? --memory=? --format=? --rsyncable --no-progress
    --check --no-check -o=write!change --rm!change -0 -1 -2 -3 -4 -5 -6 -7 -8 -9
  operands: write...
  recursive: -r
  when: [*only-lists, *unpacks, *packs, *filters]
  examples:
    read: [zstd -l x.zst, zstd -dc x.zst, zstd -19 -T0 -c x | wc -c]
    change: [zstd x, zstd -c x -o y, zstd --rm -c x, zstd -t -d x.zst]

zstdcat:
  does: read
  options: -d|--decompress -c|--stdout -f|--force -q|--quiet -v|--verbose --long=? --memory=?
  operands: read...
  examples:
    read: [zstdcat x.zst]
    change: [zstdcat -o out x.zst]

lz4 unlz4:
  does: change
  why: writes a compressed or an unpacked copy
  help: -h -H --help -V --version
  options: >-
    -z|--compress -d|--decompress|--uncompress -t|--test --list -c|--stdout|--to-stdout -f|--force -k|--keep -q|--quiet
    -v|--verbose --fast=? --best -1 -2 -3 -4 -5 -6 -7 -8 -9
  operands: encode write
  when:
    - {option: -t --list, unless: -z -d, count: 1, does: read}
    - {option: -c, count: 0-1, does: read}
    - *filters
  examples:
    read: [lz4 -dc x.lz4, lz4 -t x.lz4]
    change: [lz4 x, lz4 -c x y, lz4 -c --rm x]

lz4cat:
  does: read
  operands: read...
  examples:
    read: [lz4cat x.lz4]
    change: [lz4cat --rm x.lz4]

compress uncompress lzop lzip brotli:
  does: change
  why: writes a compressed or an unpacked copy
  help: -h --help -V --version
  options: -c -d -v -f
  operands: read...
  when:
    - {option: -c, does: read, operands: encode...}
  examples:
    read: [brotli -dc x.br]
    change: [compress x]

zcat gzcat bzcat xzcat lzcat:
  does: read
  confinable: zcat
  anyArgs: true
  options: -r|--recursive
  operands: read...
  recursive: -r
  examples:
    read: [zcat *.gz, xzcat "$f"]
    change: [zcat x.gz > x]

zgrep zegrep zfgrep bzgrep bzegrep bzfgrep xzgrep xzegrep xzfgrep lzgrep zstdgrep:
  does: read
  confinable: zgrep
  anyArgs: true
  options: >-
    -e|--regexp= -f|--file=read -m|--max-count= -A|--after-context= -B|--before-context= -C|--context= -NUM
    -r|-R|--recursive
  operands: text/-e/-f read...
  recursive: -r
  when:
    - {option: -f, needs: scratch}
  examples:
    read: [zgrep -c error /var/log/syslog.*.gz, zgrep "$x" *]

zdiff zcmp bzdiff bzcmp xzdiff xzcmp:
  does: read
  needs: scratch
  help: --help --version
  options: -u -c -q -s -y -i -w -b -B -a -l
  operands: read read
  examples:
    read: [zdiff -u a.gz b.gz]

zip:
  does: change
  why: writes an archive
  syntax: single-dash
  help: -h -h2 --help -v --version -L
  options: >-
    -sf|--show-files -r|--recurse-paths!change -T|--test!change -q|--quiet -m|--move|-rm|-mr!destroy -d|--delete!destroy
    -TT|--unzip-command=!hidden
  operands: text encode...
  recursive: always
  when:
    - {option: -sf, count: 1, does: read}
  examples:
    read: [zip -sf x.zip]
    change: [zip -r x.zip dir]
    destructive: [zip -d x.zip member, zip -T -TT sh x.zip]

unzip:
  does: change
  why: extracts files
  # After the archive's name, an option is a member's name. A second dash cancels the option that follows it.
  syntax: ordered no-dashdash
  help: -h -hh --help
  options: -l -t -p -c -v -z -q -a -C -L -U -W -o -n -j -P= -d=write -Z -1 -2
  operands: read text...
  when:
    - {option: -l -t -p -c -v -z -Z, does: read}
    - {any: -d*, does: change, why: names a directory to extract into}
  examples:
    read: [unzip -l x.zip, unzip -p x.zip META-INF/MANIFEST.MF, unzip -tq x.zip]
    change: [unzip x.zip, unzip x.zip '*' -l, unzip -l --l x.zip, unzip -l -- -l x.zip, unzip -T x.zip]

zipinfo:
  does: read
  anyArgs: true
  operands: list text...
  examples:
    read: [zipinfo -1 "$f"]

zipgrep funzip:
  does: read
  options: -i -l -n -c -v -w -H -h
  operands: read...
  examples:
    read: [zipgrep -i error x.zip]

7z 7za 7zr 7zz:
  does: read
  syntax: single-dash
  help: -h --help
  commands:
    l, t: {does: read, options: -slt -ba -r -bd -y, operands: read text...}
    h: {does: read, options: -r -ba -scrcsha256 -scrcSHA256, operands: list...}
    i: read
    x, e: {does: change, why: extracts files, options: -so!read -y -bd, operands: read text...}
    a, u: {does: change, why: writes an archive, options: -sdel!destroy, operands: text encode..., recursive: always}
    rn: change
    d: {does: destroy, why: deletes files from an archive}
  examples:
    read: [7z l x.7z, 7z x -so x.7z]
    change: [7z x x.7z, 7z a x.7z dir]
    destructive: [7z d x.7z member]

unrar:
  does: read
  syntax: single-dash
  commands:
    l lt lb v vt vb, t, p: {does: read, operands: read text...}
    x, e: change
  examples:
    read: [unrar l x.rar]
    change: [unrar x x.rar]

cpio:
  does: change
  why: writes an archive, or the files in one
  help: --help --usage --version
  options: >-
    -t|--list -i|--extract --to-stdout --only-verify-crc -v|--verbose --quiet -n|--numeric-uid-gid -H|--format= -c -B
    -f|--nonmatching -F|--file=read -I=read
  operands: text...
  when:
    - {option: -t --to-stdout --only-verify-crc, does: read}
    - {option: "-F=*:* -I=*:*", does: change, why: opens an archive on another host}
  examples:
    read: [cpio -itv < x.cpio, cpio -t -F x.cpio]
    change: [cpio -idm < x.cpio, ls | cpio -o, cpio -t -F host:x]

jar:
  does: change
  why: writes an archive, or the files in one
  help: --help --version
  operands: text read text...
  when:
    - {match: tf|tvf|tfv * ..., does: read}
    - {any: "@*", does: change, why: takes options from a file}
  examples:
    read: [jar tf app.jar]
    change: [jar xf app.jar]

ar:
  does: change
  why: writes an archive, or the files in one
  help: --help --version
  operands: text read text...
  when:
    - {match: t|tv|p * ..., does: read}
    - {any: "@*", does: change, why: takes options from a file}
  examples:
    read: [ar t x.deb]
    change: [ar x x.deb, ar t @options]

rpm2cpio lsinitramfs:
  does: read
  options: -l
  operands: list
  examples:
    read: [lsinitramfs /boot/initrd.img]

rsync:
  does: files
  help: -h --help -V --version
  options: >-
    -n|--dry-run --list-only -v|--verbose -q|--quiet --info= --debug= --no-motd -c|--checksum -a|--archive
    -r|--recursive -R|--relative --no-implied-dirs -b|--backup --backup-dir=write --suffix= -u|--update --inplace
    --append --append-verify -d|--dirs --mkpath!change -l|--links -L|--copy-links --copy-unsafe-links --safe-links
    -k|--copy-dirlinks -K|--keep-dirlinks -H|--hard-links -p|--perms -E|--executability --chmod= -A|--acls -X|--xattrs
    -o|--owner -g|--group -D --devices --specials -t|--times -U|--atimes -O|--omit-dir-times -J|--omit-link-times
    --no-perms|--no-p --no-owner|--no-o --no-group|--no-g --no-times|--no-t --no-inc-recursive|--no-i-r --super
    --fake-super -S|--sparse --preallocate -W|--whole-file --no-whole-file -x|--one-file-system -B|--block-size=
    --existing --ignore-existing --ignore-missing-args --ignore-errors --force --max-delete= --max-size= --min-size=
    --partial --partial-dir=write --delay-updates -m|--prune-empty-dirs --numeric-ids --usermap= --groupmap= --chown=
    --timeout= --contimeout= -I|--ignore-times --size-only --modify-window= -T|--temp-dir=write -y|--fuzzy
    --compare-dest=list --copy-dest=list --link-dest=list -z|--compress --compress-choice= --compress-level=
    --skip-compress= -C|--cvs-exclude -f|--filter= -F --exclude= --exclude-from=read --include= --include-from=read
    --files-from=read -0|--from0 -s|--secluded-args|--protect-args --port= --stats -8|--8-bit-output
    -h|--human-readable --progress -P -i|--itemize-changes --out-format= --log-file=output --password-file=read
    --bwlimit= --iconv= -4|--ipv4 -6|--ipv6 -e|--rsh=!change --rsync-path=!change --remove-source-files
    --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded|--delete-missing-args
  operands: read... write
  recursive: -r -a
  when:
    - {option: -n --list-only, does: read, operands: list...}
    - {count: 1, does: read, operands: list}
    - {option: --delete, unless: -n --list-only, count: 2+, operands: read... delete-within}
    - {option: --delete, unless: -n --list-only, match: "*/ *", operands: read delete} # which may empty it
    - {option: --remove-source-files, unless: -n --list-only, does: destroy, why: deletes the files that it sends}
    - {any: "*:*", does: send, why: connects to another host}
    - {option: "--files-from=*:*", does: send, why: connects to another host}
  examples:
    read: [rsync -avn --delete a/ b/, rsync --list-only /srv/]
    change: [rsync -a a/ b/, rsync -n a host:b, rsync -n --log-file=log a b, rsync -n --no-dry-run a b, rsync --daemon]
    destructive: [rsync -a --delete a/ b/, rsync -a --delete a/ host:b/, rsync --remove-source-files a b]
    wipe: [rsync -a --delete empty/ /]

scp:
  does: send
  why: copies files to or from another host
  options: -3 -4 -6 -A -B -C -O -p -q -R -r -T -v -c= -i= -J= -l= -P= -o=!change -F=!change -S=!change -D=!change
  operands: read... write
  recursive: -r
  examples:
    change: [scp x host:/tmp/, scp -r host:/etc/nginx .]

sftp ftp lftp tftp:
  does: change
  why: transfers files, by commands that are not examined
  examples:
    change: [sftp host]

restic:
  # A repository may be remote, and even a listing takes a lock in it and fills a local cache.
  does: read
  help: -h --help
  globals: >-
    -r|--repo= --repository-file= -p|--password-file= --password-command=!change --cache-dir=write --no-cache --no-lock
    --json -q|--quiet -v --verbose=? -o|--option=!change --cacert= --limit-upload= --limit-download=
  commands:
    version: read
    snapshots, ls list, find, stats, diff, cat, dump:
      does: change
      why: locks the repository and fills a cache, unless given a local --repo, --no-lock and --no-cache
      options: -H|--host= --tag= --path= -c|--compact --latest= -g|--group-by= -l|--long --mode= --recursive
      operands: text...
      when:
        - {option: [-r=/*, --no-lock, --no-cache], does: read}
    init, check, copy, mount, unlock, tag, migrate, cache, key, recover, repair, rebuild-index, generate, self-update: change
    backup: {does: change, why: writes a snapshot, operands: read..., recursive: always}
    restore: {does: change, why: writes files, options: --delete!destroy}
    forget, prune, rewrite:
      does: destroy
      why: deletes backups
      options: -n|--dry-run
      when:
        - {option: -n, does: change, why: locks the repository}
  examples:
    read: [restic version, restic -r /backup --no-lock --no-cache snapshots]
    change: [restic backup /srv, restic snapshots, restic forget --dry-run --keep-last 3]
    destructive: [restic -r /backup forget --keep-last 3 --prune]

borg:
  does: read
  help: -h --help -V --version
  commands:
    list, info, diff, check: {does: change, why: locks the repository and fills a cache, options: --repair!destroy}
    init, create, extract, mount, umount, export-tar, rename, key, config, break-lock, upgrade: change
    delete, prune, compact, recreate: {does: destroy, why: deletes backups}
  examples:
    read: [borg --version]
    change: [borg list /backup]
    destructive: [borg prune --keep-daily 7 /backup]

rclone:
  does: read
  help: -h --help --version
  globals: -v|--verbose -q|--quiet -P|--progress -n|--dry-run --config=!change
  commands:
    version, listremotes: read
    ls, lsd, lsl, lsf, lsjson, size, tree, about, check, cat, md5sum, sha1sum: {does: send, why: queries remote storage}
    copy, copyto, copyurl, mkdir, rmdir, rmdirs, touch, mount, serve, config, rcat, move, moveto: change
    sync, bisync, delete, deletefile, purge, cleanup, dedupe:
      does: destroy
      why: deletes files
      when:
        - {option: -n, does: send, why: queries remote storage}
  examples:
    read: [rclone listremotes]
    change: [rclone copy a remote:b, rclone ls remote:b]
    destructive: [rclone sync a remote:b, rclone purge remote:b]
