# Block devices, partitions, file systems, RAID, LVM, ZFS and network storage.

lsblk findmnt findfs repquota quota isosize:
  does: read
  confinable: lsblk findmnt
  anyArgs: true
  examples:
    read: [lsblk -f, lsblk -o NAME "$dev", findmnt -T "$dir", repquota -a]

blkid:
  does: read
  plainVariables: true
  help: -h --help -V --version
  options: >-
    -d|--no-encoding -D|--no-part-details -i|--info -k|--list-filesystems -l|--list-one -L|--label= -n|--match-types=
    -o|--output= -O|--offset= -p|--probe -s|--match-tag= -S|--size= -t|--match-token= -u|--usages= -U|--uuid=
    -c|--cache-file=output
  operands: list...
  examples:
    read: [blkid, blkid -s UUID -o value /dev/sda1, blkid -c /dev/null]
    change: [blkid -g, blkid -c cache]

mount:
  does: change
  why: mounts a file system
  help: -h --help -V --version
  options: -l|--show-labels -t|--types= -v|--verbose
  operands: text...
  when:
    - {count: 0, does: read}
  examples:
    read: [mount, mount -t ext4]
    change: [mount -a, mount /mnt, mount -o remount /, mount -L data, mount --target=/mnt]

umount fusermount fusermount3 swapoff eject partprobe kpartx fsfreeze cfdisk growpart e4defrag quotacheck quotaon quotaoff edquota setquota:
  does: change
  help: --help --version
  examples:
    change: [umount /mnt, swapoff -a, growpart /dev/sda 1]

swapon:
  does: read
  help: -h --help -V --version
  options: -s|--summary --show=? --output-all --noheadings --raw --bytes -v|--verbose
  examples:
    read: [swapon --show, swapon -s]
    change: [swapon /swapfile, swapon -a]

losetup:
  does: read
  help: -h --help -V --version
  options: -a|--all -l|--list -j|--associated=list -f|--find -O|--output= --output-all -n|--noheadings --raw -J|--json
  operands: list...
  when:
    - {count: 2+, does: change, why: sets up a loop device}
    - {option: -f, count: 1+, does: change, why: sets up a loop device}
  examples:
    read: [losetup -a, losetup -f, losetup /dev/loop0]
    change: [losetup -f disk.img, losetup /dev/loop0 disk.img, losetup -D]

zramctl:
  does: read
  help: -h --help -V --version
  options: -b|--bytes -n|--noheadings -o|--output= --output-all --raw
  operands: list
  examples:
    read: [zramctl]
    change: [zramctl -f -s 1G]

blockdev:
  does: read
  syntax: single-dash no-dashdash
  help: -h --help -V --version
  options: >-
    -q -v --report --getalignoff --getbsz --getdiscardzeroes --getdiskseq --getfra --getiomin --getioopt --getmaxsect
    --getpbsz --getra --getro --getsize64 --getsize --getss --getsz --getzonesz
  operands: list...
  examples:
    read: [blockdev --getsize64 /dev/sda]
    change: [blockdev --setro /dev/sda]

hdparm:
  does: read
  syntax: no-dashdash
  help: -h -V
  options: >-
    -i -I -g -C -H -v -t -T --direct --Istdout --dco-identify -a -A -B -M -N -r -W
    --security-erase=!wipe --security-erase-enhanced=!wipe --trim-sector-ranges!wipe --trim-sector-ranges-stdin!wipe
    --write-sector|--repair-sector=!destroy --make-bad-sector=!destroy --dco-restore!destroy
  operands: list...
  when:
    # A number after an option that shows a setting sets it.
    - {any: 0* 1* 2* 3* 4* 5* 6* 7* 8* 9* p*, does: change, why: changes a drive's setting, operands: list...}
  examples:
    read: [hdparm -I /dev/sda, hdparm -W /dev/sda]
    change: [hdparm -W0 /dev/sda, hdparm -W 0 /dev/sda, hdparm -y /dev/sda]
    wipe: [hdparm --security-erase x /dev/sda]

fstrim:
  does: change
  why: discards unused blocks
  help: -h --help -V --version
  options: -n|--dry-run!read -a|--all -A|--fstab -v|--verbose
  operands: list
  examples:
    read: [fstrim -nva]
    change: [fstrim -av]

fdisk:
  does: destroy
  why: edits a partition table by commands on standard input
  help: -h --help -V --version
  options: -l|--list!read -x|--list-details!read -s|--getsz!read -b|--sector-size= -o|--output= -t|--type= -u|--units=? -L|--color=? --bytes
  operands: list...
  examples:
    read: [fdisk -l, fdisk -lu /dev/sda]
    destructive: [fdisk /dev/sda]

gdisk:
  does: destroy
  why: edits a partition table by commands on standard input
  options: -l
  operands: list
  when:
    - {option: -l, count: 1, does: read}
  examples:
    read: [gdisk -l /dev/sda]
    destructive: [gdisk /dev/sda]

sfdisk:
  does: destroy
  why: rewrites a partition table
  help: -h --help -v --version
  options: >-
    -d|--dump!read -J|--json!read -l|--list!read -F|--list-free!read -g|--show-geometry!read -s|--show-size!read
    -T|--list-types!read -V|--verify!read -o|--output= -q|--quiet -u|--unit= --color=? --bytes --delete!destroy
  operands: list...
  examples:
    read: [sfdisk -d /dev/sda, sfdisk -l]
    destructive: [sfdisk /dev/sda < layout, sfdisk --delete /dev/sda 1]

sgdisk:
  does: read
  help: --help --usage -V --version
  options: >-
    -p|--print -O|--print-mbr -i|--info= -v|--verify -L|--list-types -D|--display-alignment -E|--end-of-largest
    -f|--first-in-largest -F|--first-aligned-in-largest -b|--backup=write -n|--new=!change -t|--typecode=!change
    -c|--change-name=!change -d|--delete=!destroy -l|--load-backup=!destroy -R|--replicate=device -o|--clear -z|--zap
    -Z|--zap-all
  operands: list
  when:
    - {option: -o -z -Z, does: destroy, why: erases a partition table, operands: device...}
  examples:
    read: [sgdisk -p /dev/sda]
    change: [sgdisk -e /dev/sda, sgdisk -b table /dev/sda]
    destructive: [sgdisk -d 1 /dev/sda]
    wipe: [sgdisk --zap-all /dev/sda]

parted:
  does: change
  why: edits a partition table
  help: -h --help -v --version
  options: -l|--list -m|--machine -j|--json -s|--script -a|--align=
  operands: text...
  when:
    - {option: -l, count: 0, does: read}
    - {match: "* print|p", does: read}
    - {match: "* print|p free|all|list|devices", does: read}
    - {match: "* unit|u <name>|% print|p", does: read}
    - {match: "* unit|u <name>|% print|p free|all|list", does: read}
    - {match: "* align-check min|minimal|opt|optimal 1|2|3|4|5|6|7|8|9", does: read}
    - {count: 0-1, unless: -l, does: destroy, why: edits a partition table by commands on standard input}
    - {any: rm*, does: destroy, why: deletes a partition}
    - {any: mkl* mkt*, does: destroy, why: replaces a partition table, operands: device text...}
  examples:
    read: [parted -l, parted -s /dev/sda unit MiB print free]
    change: [parted /dev/sda mkpart data 0% 100%, parted /dev/sda print set 1 boot on]
    destructive: [parted /dev/sda rm 1, parted /dev/sda]
    wipe: [parted -s /dev/sda mklabel gpt]

partx:
  does: read
  help: -h --help -V --version
  options: -s|--show -l|--list -b|--bytes -g|--noheadings -o|--output= -P|--pairs -r|--raw -n|--nr=
  operands: list list
  examples:
    read: [partx -s /dev/sda]
    change: [partx -u /dev/sda]

wipefs:
  does: read
  help: -h --help -V --version
  options: >-
    -a|--all -o|--offset= -n|--no-act -f|--force -b|--backup=?!change -J|--json -i|--noheadings -O|--output= -p|--parsable
    -q|--quiet -t|--types=
  operands: list...
  when:
    - {option: -a -o, unless: -n, does: destroy, why: erases file system signatures, operands: device...}
  examples:
    read: [wipefs /dev/sda, wipefs -an /dev/sda]
    wipe: [wipefs -a /dev/sda]

mkfs mke2fs mkfs.ext2 mkfs.ext3 mkfs.ext4 mkfs.xfs mkfs.btrfs mkfs.vfat mkfs.fat mkfs.msdos mkdosfs mkfs.exfat mkfs.ntfs mkntfs mkfs.f2fs mkfs.minix mkfs.bcachefs blkdiscard:
  does: destroy
  why: erases what is on a device
  help: --help -V --version
  options: -L|--label= -t|--type=
  operands: device...
  examples:
    read: [mkfs.ext4 -V]
    destructive: [mkfs.ext4 disk.img]
    wipe: [mkfs.ext4 -L data /dev/sda, mkfs -t xfs /dev/sdb1, blkdiscard /dev/sda, mkfs.xfs "$dev"]

mkswap:
  does: destroy
  why: overwrites a device or a file with a swap area
  help: -h --help -V --version
  options: -c|--check -f|--force -L|--label= -U|--uuid= -p|--pagesize=
  operands: device text
  examples:
    destructive: [mkswap /swapfile]
    wipe: [mkswap /dev/sda2]

badblocks:
  does: read
  options: -s -v -b= -c= -e= -p= -o=output-or-dash -n!change -w
  operands: list text text
  when:
    - {option: -w, does: destroy, why: overwrites a device, operands: device text text}
  examples:
    read: [badblocks -sv /dev/sda]
    change: [badblocks -n /dev/sda]
    wipe: [badblocks -w /dev/sda]

fsck:
  does: change
  why: repairs a file system
  syntax: no-dashdash
  help: --help --version
  # -f is left out: given it, the checker for XFS repairs in spite of -n.
  options: -N!read -n!read -A -R -M -T -V
  operands: text...
  examples:
    read: [fsck -N /dev/sda1]
    change: [fsck -y /dev/sda1, fsck -- -N /dev/sda1, fsck -fn /dev/sda1]

e2fsck fsck.ext2 fsck.ext3 fsck.ext4:
  does: change
  why: repairs a file system
  help: -V
  options: -n!read -f -v -t
  operands: list
  examples:
    read: [e2fsck -fn /dev/sda1]
    change: [e2fsck -p /dev/sda1, e2fsck -nc /dev/sda1]

xfs_repair:
  does: change
  why: repairs a file system
  help: -V
  options: -n!read -v -f -L!destroy
  operands: list
  examples:
    read: [xfs_repair -n /dev/sda1]
    change: [xfs_repair /dev/sda1]
    destructive: [xfs_repair -L /dev/sda1]

tune2fs:
  does: change
  why: changes a file system's settings
  options: -l!read
  operands: list
  examples:
    read: [tune2fs -l /dev/sda1]
    change: [tune2fs -m 1 /dev/sda1, tune2fs -l -c 0 /dev/sda1]

dumpe2fs e2freefrag:
  does: read
  anyArgs: true
  examples:
    read: [dumpe2fs -h "$dev"]

e2label:
  does: read
  operands: list
  examples:
    read: [e2label /dev/sda1]
    change: [e2label /dev/sda1 data]

resize2fs:
  does: change
  why: resizes a file system
  options: -P!read
  operands: list
  examples:
    read: [resize2fs -P /dev/sda1]
    change: [resize2fs /dev/sda1]

debugfs xfs_db xfs_io:
  does: hidden
  why: runs commands that can read or damage anything on a file system
  help: -V
  examples:
    destructive: [debugfs -w /dev/sda1]

xfs_info:
  does: read
  help: -V
  operands: list
  examples:
    read: [xfs_info /srv]

xfs_growfs:
  does: change
  why: grows a file system
  help: -V
  options: -n!read
  operands: list
  examples:
    read: [xfs_growfs -n /srv]
    change: [xfs_growfs /srv]

xfs_admin:
  does: read
  help: -V
  options: -l -u
  operands: list
  examples:
    read: [xfs_admin -lu /dev/sda1]
    change: [xfs_admin -L data /dev/sda1]

xfs_quota:
  does: change
  why: can change quotas
  options: -x -c=
  operands: list...
  when:
    - option: -c=report|state|df|free|print|quota
      does: read
  examples:
    read: [xfs_quota -x -c report /srv]
    change: [xfs_quota -x -c 'limit bsoft=1g app' /srv]

xfs_fsr xfs_freeze xfsdump xfsrestore:
  does: change
  examples:
    change: [xfs_fsr /srv]

btrfs:
  does: read
  help: -h --help --version
  options: --format= -v|--verbose -q|--quiet
  commands:
    version: read
    f[ilesystem]:
      does: read
      commands:
        sh[ow], df, du, us[age]: &btrfs-report
          does: read
          options: -b|--raw -h|--human-readable -H --iec --si -k|--kbytes -m|--mbytes -g|--gbytes -t|--tbytes -T -s|--summarize -d|--all-devices --mounted
          operands: list...
        label: {does: read, operands: list}
        resize, defragment, sync, mkswapfile: change
    su[bvolume]:
      does: read
      commands:
        l[ist]: {does: read, options: -a -c -d -g -o -p -q -r -R -s -t -u -G= -C= --sort=, operands: list}
        sh[ow], get-default, find-new: {does: read, operands: list text}
        create, snapshot, set-default, sync: change
        d[elete]: {does: destroy, why: deletes a subvolume}
    d[evice]:
      does: read
      commands:
        st[ats]: {does: read, options: -c|--check -T, operands: list}
        us[age]: *btrfs-report
        add: {does: destroy, why: overwrites a device}
        remove delete, scan, ready: change
    sc[rub], b[alance]:
      does: change
      commands:
        status: {does: read, options: -d -R -v, operands: list}
        start, cancel, pause, resume: change
    rep[lace]:
      does: read
      commands:
        status: {does: read, options: "-1", operands: list}
        start: {does: destroy, why: overwrites a device}
    qg[roup]:
      does: read
      commands:
        show: {does: read, options: -p -c -r -e -F -f --raw --human-readable --sort=, operands: list}
    p[roperty]:
      does: read
      commands:
        get, list: {does: read, options: -t=, operands: list text}
    check: {does: read, options: --readonly -p|--progress --check-data-csum --repair!destroy --init-csum-tree!destroy --init-extent-tree!destroy, operands: list}
    quota, send, receive, restore, rescue: change
  examples:
    read: [btrfs fi df /, btrfs subvolume list -t /, btrfs device stats /, btrfs scrub status /]
    change: [btrfs device stats -z /, btrfs filesystem label / root, btrfs balance start /, btrfs balance /]
    destructive: [btrfs subvolume delete /snap/1, btrfs check --repair /dev/sda1]

mdadm:
  does: change
  why: changes a RAID array
  help: -h --help --help-options -V --version
  options: >-
    -D|--detail -E|--examine -Q|--query -X|--examine-bitmap --examine-badblocks --detail-platform -s|--scan -b|--brief
    --misc -v|--verbose -Y|--export -t|--test -C|--create!destroy -B|--build!destroy --zero-superblock!destroy
  operands: list...
  when:
    - {option: -D -E -Q -X --examine-badblocks --detail-platform, does: read}
  examples:
    read: [mdadm --detail /dev/md0, mdadm -Es]
    change: [mdadm /dev/md0 --add /dev/sdb1, mdadm --stop /dev/md0, mdadm -D /dev/md0 --stop /dev/md0]
    destructive: [mdadm --create /dev/md0 -l 1 -n 2 /dev/sda /dev/sdb, mdadm --zero-superblock /dev/sda]

cryptsetup:
  does: read
  help: --help --usage -V --version
  globals: -v|--verbose -q|--batch-mode -y|--verify-passphrase -M|--type= -c|--cipher= -s|--key-size= -h|--hash= -d|--key-file=read
  commands:
    status, isLuks, luksUUID: {does: read, operands: list}
    luksDump: {does: read, options: --dump-json-metadata --dump-volume-key|--dump-master-key!secret, operands: list}
    benchmark: read
    open luksOpen, close luksClose, resize, refresh, luksAddKey, luksChangeKey, luksSuspend, luksResume, luksHeaderBackup, config, token: change
    luksRemoveKey, luksKillSlot, luksHeaderRestore, reencrypt: {does: destroy, why: can make an encrypted volume unreadable}
    luksFormat, erase luksErase: {does: destroy, why: erases an encrypted volume, operands: device text...}
  examples:
    read: [cryptsetup status data, cryptsetup luksDump /dev/sda2]
    change: [cryptsetup open /dev/sda2 data, cryptsetup luksUUID --uuid x /dev/sda2, cryptsetup luksDump --dump-volume-key /dev/sda2]
    wipe: [cryptsetup luksFormat /dev/sda2]

dmsetup:
  does: read
  help: -h --help --version
  commands:
    ls, info, deps, status, table, targets, version:
      does: read
      options: -c|-C|--columns --tree --noheadings -o|--options= --target= --separator= -v|--verbose --showkeys!secret
      operands: text...
    create, load, reload, suspend, resume, rename, message: change
    remove, remove_all, wipe_table: {does: destroy, why: removes a mapped device}
  examples:
    read: [dmsetup ls --tree]
    change: [dmsetup suspend data, dmsetup table --showkeys]
    destructive: [dmsetup remove_all]

multipath:
  does: change
  why: changes multipath devices
  options: -l!read -t!read -T!read -v=
  operands: text
  examples:
    read: [multipath -ll]
    change: [multipath, multipath -F]

iscsiadm:
  does: change
  help: -h --help -V --version
  options: -m|--mode= -P|--print= -T|--targetname= -r|--sid= -s|--stats
  when:
    - {option: -m=session|node|iface|host, does: read}
  examples:
    read: [iscsiadm -m session -P 3]
    change: [iscsiadm -m node --login, iscsiadm -m discovery -t st -p example.com]

lvs vgs pvs lvdisplay vgdisplay pvdisplay:
  does: read
  plainVariables: true
  help: &lvm-help -h --help --longhelp --version
  # --config is left out: it can name a log file and programs to run.
  options: >-
    -a|--all --aligned --binary -C|--columns -c|--colon -m|--maps -s|--short -A|--activevolumegroups --configreport=
    --foreign -H|--history --ignorelockingfailure --logonly --nameprefixes --noheadings --nosuffix -o|--options=
    -O|--sort= -q|--quiet --readonly --reportformat= --rows --segments -S|--select= --separator= --shared --unbuffered
    --units= --unquoted -v|--verbose --devices=
  operands: text...
  examples:
    read: [lvs -a -o +devices, vgs --units g, pvdisplay -m /dev/sda2, vgdisplay $VG]
    change: [lvs --config 'log/file="x"']

lvscan vgscan pvscan lvmdiskscan:
  does: read
  help: *lvm-help
  options: -v|--verbose -s|--short -u|--uuid -n|--novolumegroup -e|--exported -l|--lvmpartition -b|--blockdevice --all
  examples:
    read: [pvscan, lvscan -v]
    change: [pvscan --cache -aay, vgscan --mknodes]

lvmconfig:
  does: read
  help: *lvm-help
  options: --type|--typeconfig= -l|--list --withcomments --withspaces --mergedconfig -f|--file=output
  operands: text...
  examples:
    read: [lvmconfig --type diff]
    change: [lvmconfig -f out]

lvcreate lvextend lvchange lvrename lvconvert vgcreate vgextend vgreduce vgchange vgrename vgmerge vgsplit vgexport vgimport vgimportclone vgmknodes vgcfgbackup vgck pvchange pvmove pvresize pvck lvmdevices:
  does: change
  why: changes LVM volumes
  help: *lvm-help
  examples:
    read: [lvcreate --help]
    change: [lvcreate -L 10G -n data vg0, lvextend -r -l +100%FREE vg0/data, vgchange -ay]

lvresize:
  does: destroy
  why: can shrink a volume, which loses its end
  help: *lvm-help
  options: -L|--size= -l|--extents= -r|--resizefs
  operands: text...
  when:
    - {option: -L=+* -l=+*, does: change, why: grows a volume}
  examples:
    change: [lvresize -r -L +1G vg0/data]
    destructive: [lvresize -L 1G vg0/data]

vgcfgrestore:
  does: destroy
  why: replaces a volume group's metadata
  help: *lvm-help
  options: -l|--list!read
  operands: text
  examples:
    read: [vgcfgrestore --list vg0]
    destructive: [vgcfgrestore vg0]
lvremove lvreduce vgremove pvremove:
  does: destroy
  why: removes or shrinks LVM volumes
  help: *lvm-help
  examples:
    destructive: [lvremove vg0/data]

pvcreate:
  does: destroy
  why: overwrites the start of a device
  help: *lvm-help
  examples:
    destructive: [pvcreate /dev/sdb]

lvm:
  does: hidden
  why: takes its commands from standard input
  help: *lvm-help
  commands:
    version, formats, segtypes, tags, systemid, devtypes: read
    help: {does: read, operands: text}
    lvs: {like: lvs}
    vgs: {like: vgs}
    pvs: {like: pvs}
    lvdisplay: {like: lvdisplay}
    vgdisplay: {like: vgdisplay}
    pvdisplay: {like: pvdisplay}
    fullreport: {like: lvs}
    lvscan: {like: lvscan}
    vgscan: {like: vgscan}
    pvscan: {like: pvscan}
    lvmdiskscan: {like: lvmdiskscan}
    config dumpconfig lvmconfig: {like: lvmconfig}
    lvcreate: {like: lvcreate}
    lvextend: {like: lvextend}
    lvchange: {like: lvchange}
    lvrename: {like: lvrename}
    lvconvert: {like: lvconvert}
    vgcreate: {like: vgcreate}
    vgextend: {like: vgextend}
    vgreduce: {like: vgreduce}
    vgchange: {like: vgchange}
    vgrename: {like: vgrename}
    pvchange: {like: pvchange}
    pvmove: {like: pvmove}
    pvresize: {like: pvresize}
    lvresize: {like: lvresize}
    lvremove: {like: lvremove}
    lvreduce: {like: lvreduce}
    vgremove: {like: vgremove}
    pvremove: {like: pvremove}
    vgcfgrestore: {like: vgcfgrestore}
    pvcreate: {like: pvcreate}
  examples:
    read: [lvm lvs, lvm version]
    change: [lvm vgchange -ay]
    destructive: [lvm lvremove vg0/data, echo lvs | lvm]

zfs:
  does: read
  help: --help -V --version
  commands:
    list, get, holds, userspace, groupspace, projectspace, version: {does: read, anyArgs: true}
    diff: {does: read, options: -F -H -t -h, operands: text text}
    mount: {does: read, options: -j|--json} # with no operand it lists
    upgrade: {does: read, options: -v}
    allow: {does: read, operands: text}
    send: {does: change, why: streams a dataset's contents, options: -n|--dryrun!read -v -P -R -p -w -c -L -e -i= -I=, operands: text}
    receive recv: {does: change, why: writes a dataset, options: -F!destroy}
    create, snapshot snap, clone, promote, rename, set, inherit, unmount umount, share, unshare, hold, release, bookmark, unallow, load-key, unload-key, change-key: change
    destroy:
      does: destroy
      why: deletes datasets or snapshots
      options: -n!read -v -p -r -R -d -f
      operands: text
    rollback: {does: destroy, why: discards everything written since the snapshot}
    program: hidden
  examples:
    read: [zfs list -t snapshot, zfs get all "$ds", zfs destroy -nv tank/x, zfs mount]
    change: [zfs snapshot tank@now, zfs set atime=off tank, zfs mount -a, zfs mount tank, zfs allow app mount tank]
    destructive: [zfs destroy -r tank/x, zfs rollback tank@now, zfs recv -F tank/x]

zpool:
  does: read
  plainVariables: true
  help: --help -V --version
  commands:
    list, get, history, version: {does: read, anyArgs: true}
    status, iostat: # -c runs scripts
      does: read
      options: -d -D -e -g -H -i -j -l -L -n -p -P -q -r -s -t -T= -v -w -x -y
      operands: text...
    events: {does: read, options: -v -H -f, operands: text}
    upgrade: {does: read, options: -v}
    import: {does: read, options: -d=list -D} # with no pool it lists those that could be imported
    add, attach, detach, replace, remove, online, offline, clear, scrub, resilver, trim, initialize, export, set, split, reguid, reopen, checkpoint, sync, wait, prefetch, ddtprune: change
    create: {does: destroy, why: overwrites the devices that it is given, options: -n!read -f -o= -O= -m=, operands: text...}
    destroy, labelclear: {does: destroy, why: destroys a pool}
  examples:
    read: [zpool status -xv, zpool iostat -v 1 3, zpool list, zpool import]
    change: [zpool scrub tank, zpool import -a, zpool import tank, zpool status -c smart, zpool events -c]
    destructive: [zpool destroy tank, zpool create tank /dev/sdb]

arc_summary arcstat:
  does: read
  options: -a -d -r -s= -f=
  operands: text text
  examples:
    read: [arcstat 1 5]
    change: [arcstat -o out]

exportfs:
  does: read
  options: -v -s
  examples:
    read: [exportfs -v]
    change: [exportfs -ra, "exportfs host:/srv"]

showmount:
  does: read
  help: -h --help -v --version
  options: -a|--all -d|--directories -e|--exports --no-headers
  operands: host
  when:
    - &no-such-host {any: "*/*", does: send, why: looks up a name}
  examples:
    read: [showmount -e, showmount -e localhost]
    change: [showmount -e example.com]

rpcinfo:
  does: read
  options: -p -s -m
  operands: host
  when: [*no-such-host]
  examples:
    read: [rpcinfo -p]
    change: [rpcinfo -d 100003 3]

nfsstat:
  does: read
  help: --help --version
  options: -s|--server -c|--client -n|--nfs -r|--rpc -m|--mounts -l|--list -v|--verbose -2 -3 -4 -o=
  examples:
    read: [nfsstat -m]
    change: [nfsstat -z]

smbstatus:
  does: read
  options: -b|--brief -p|--processes -S|--shares -L|--locks -v|--verbose -n|--numeric -j|--json -u|--user=
  examples:
    read: [smbstatus -b]

testparm:
  does: read
  options: -s|--suppress-prompt -v|--verbose --section-name= --parameter-name=
  operands: read
  examples:
    read: [testparm -s]

ceph:
  does: change
  why: can change the cluster
  help: -h --help -v --version
  # It matches a command by its words, so only whole commands are reads.
  options: -s|--status -w|--watch -f|--format= --cluster= --id|--user= -n|--name= --connect-timeout= -o|--out-file=output-or-dash
  operands: text...
  when:
    - {option: -s -w, count: 0, does: read}
    - {match: status|health|df|versions|version|fsid|quorum_status|report|features|progress|time-sync-status, does: read}
    - {match: health|df detail, does: read}
    - {match: osd tree|df|stat|status|dump|ls|lspools|perf|versions|utilization|blocked-by|metadata|find|map|info|ok-to-stop|safe-to-destroy ..., does: read}
    - {match: osd pool ls|get|stats|get-quota|autoscale-status ..., does: read}
    - {match: osd crush tree|dump|ls ..., does: read}
    - {match: osd crush rule ls|list|dump ..., does: read}
    - {match: mon|mgr|mds stat|dump|versions|metadata|services ..., does: read}
    - {match: mgr module ls, does: read}
    - {match: pg stat|dump|dump_stuck|ls|ls-by-pool|ls-by-osd|map ..., does: read}
    - {match: fs ls|status|dump|get ..., does: read}
    - {match: orch ls|ps|status ..., does: read}
    - {match: orch host|device ls, does: read}
    - {match: crash ls|ls-new|info|stat ..., does: read}
    - {match: balancer status, does: read}
    - {match: config dump|get|show ..., does: read}
    - {match: log last, does: read}
    - {match: auth|config-key ..., does: secret, why: prints or changes keys}
    - {match: osd purge|destroy|rm|lost ..., does: destroy, why: removes a storage daemon and its data}
    - {match: osd|fs pool|volume|subvolume delete|rm ..., does: destroy, why: deletes stored data}
    - {match: fs rm|reset ..., does: destroy, why: deletes a file system}
    - {match: orch device zap ..., does: destroy, why: erases a device}
    - {count: 0, unless: -s -w, does: hidden, why: takes its commands from standard input}
  examples:
    read: [ceph -s, ceph health detail, ceph osd df tree, ceph osd pool ls detail]
    change: [ceph osd set noout, ceph osd out 3, ceph -s -o out]
    destructive: [ceph osd pool delete data data --yes-i-really-really-mean-it]

rbd:
  does: read
  help: -h --help -v --version
  globals: -p|--pool= --format= --pretty-format --cluster= --id=
  commands:
    list ls, info, status, du, showmapped, children: {does: read, options: -l|--long, operands: text}
    create, map, unmap, clone, flatten, import, export: change
    resize: {does: change, options: --allow-shrink!destroy}
    remove rm: {does: destroy, why: deletes an image}
    snap:
      does: read
      commands:
        list ls: {does: read, operands: text}
        create, protect, unprotect: change
        remove rm, purge, rollback revert: {does: destroy, why: deletes or reverts to a snapshot}
  examples:
    read: [rbd ls -l data]
    change: [rbd create data/x --size 1G]
    destructive: [rbd rm data/x]
rados:
  does: read
  help: -h --help -v --version
  globals: -p|--pool= -f|--format= --cluster= --id=
  commands:
    df, lspools, lssnap: read
    stat, listomapkeys, listxattr, list-inconsistent-pg, list-inconsistent-obj: {does: read, operands: text}
    ls: {does: read, operands: output-or-dash}
    rm, purge, rmpool, rmsnap, rollback, truncate: {does: destroy, why: deletes stored objects}
  examples:
    read: [rados df, rados -p data ls]
    change: [rados -p data ls out.txt, rados -p data put a b]
    destructive: [rados -p data rm a]
gluster:
  does: change
  help: --version
  options: --xml
  operands: text...
  when:
    - {match: volume|vol info|list|status|get ..., does: read}
    - {match: volume|vol heal * info ..., does: read}
    - {match: peer|pool status|list, does: read}
    - {match: volume|vol|snapshot delete|stop|remove-brick|restore ..., does: destroy, why: stops a volume or deletes its data}
    - {count: 0, does: hidden, why: takes its commands from standard input}
  examples:
    read: [gluster volume heal gv0 info, gluster peer status]
    change: [gluster volume heal gv0 full]
    destructive: [gluster volume delete gv0]
qemu-img:
  does: change
  help: -h --help -V --version
  commands:
    info:
      does: read
      options: -f= --output= -U|--force-share
      operands: list
      when: [{any: "*:*", does: send, why: may open an image on another host}]
    resize: {does: change, options: --shrink!destroy, operands: text...}
  examples:
    read: [qemu-img info disk.qcow2]
    change: ["qemu-img info nbd://a.example/b", qemu-img resize disk.qcow2 +5G]
    destructive: [qemu-img resize --shrink disk.qcow2 1G]
mountstats:
  does: read
  options: -n|--nfs -r|--rpc -R|--raw -x|--xprt
  operands: list...
  examples:
    read: [mountstats /mnt/nfs]
