# Confines this process for good, and becomes the program in @ARGV, which finds
# how that went in __postern_wall. It uses no module, as a minimal perl has none.

sub confine {
	$^O eq "linux" && open(my $self, "<:raw", "/proc/self/exe") or return "kernel";
	# System calls are numbered by perl's own architecture, which uname may not show.
	read $self, my $elf, 20;
	my ($class, $order, $machine) = unpack "x4 C C x12 S", $elf;
	my $prctl = {3, 172, 20, 171, 21, 171, 22, 172, 40, 172, 62, $class == 2 && 157, 183, 167, 243, 167, 258, 167}->{$machine} or return "machine";
	my $u64 = $order == 1 ? "L x4" : "x4 L";

	# Every right to write, make or remove; truncation is one from ABI 3 on.
	my $abi = syscall 444, 0, 0, 1;
	$abi > 0 or return "kernel";
	my $rights = pack $u64, $abi < 3 ? 0x1ff2 : 0x5ff2;
	my $rules = syscall 444, $rights, 8, 0;
	$rules >= 0 or return "kernel";
	# These may be written. Pipes, and so /dev/stdout, need no rule. The flag is O_PATH.
	for (qw(null zero full tty)) {
		sysopen my $device, "/dev/$_", 0x200000 or next;
		my $rule = pack "$u64 l", 2, fileno $device;
		syscall(445, $rules, 1, $rule, 0) == 0 or return "kernel";
	}
	# PR_SET_NO_NEW_PRIVS, then landlock_restrict_self.
	syscall($prctl, 38, 1, 0, 0, 0) == 0 && syscall(446, $rules, 0) == 0 or return "kernel";

	# Landlock lets a file's mode, owner, times and attributes change, and before
	# ABI 3 its length. A seccomp filter answers those calls with EACCES.
	my ($seccomp, @calls) = $class != 2 || $order != 1 ? ()
		: $machine == 62 ? (317, 76, 90 .. 94, 132, 188 .. 190, 197 .. 199, 235, 260, 261, 268, 280, 452, 463, 466)
		: $prctl == 167 ? (277, 5 .. 7, 14 .. 16, 45, 52 .. 55, 88, 452, 463, 466) : ();
	if (my $left = @calls) {
		my $filter = pack "(S C C L)*", 0x20, 0, 0, 4, 0x15, 0, $left + 1, 0xc0000000 | $machine, 0x20, 0, 0, 0,
			(map { (0x15, $left--, 0, $_) } @calls), 6, 0, 0, 0x7fff0000, 6, 0, 0, 0x5000d;
		my $program = pack "S x6 P", length($filter) / 8, $filter;
		# The flag keeps older kernels from slowing a filtered process down.
		syscall $seccomp, 1, 4, $program;
	}
	"up";
}

$ENV{__postern_wall} = confine;
# The profile has run it already.
delete $ENV{BASH_ENV};
exec { shift @ARGV } @ARGV;
exit 126;
