// Package bench measures postern through its interfaces, with policy and audit
// on, against real sshd and beside baselines in the same run. `make bench` runs
// it, and fails if a target is missed.
package bench
