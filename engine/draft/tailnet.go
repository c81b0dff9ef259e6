package draft

import (
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"strings"
)

// Outside returns the servers of a settled draft that are not known to be on the tailnet, and that
// nothing admits yet. Names are not looked up, so this is advice: the policy decides when it dials.
func (d *Draft) Outside() []*Entry {
	var outside []*Entry
	for _, entry := range d.Servers {
		if d.isOutside(entry) {
			outside = append(outside, entry)
		}
	}
	return outside
}

func (d *Draft) isOutside(entry *Entry) bool {
	return d.settled.RequireTailnet && !d.settled.Servers[entry.Name].AllowNonTailnet && !looksLikeTailnet(d.address(entry))
}

func (d *Draft) address(entry *Entry) string {
	return cmp.Or(entry.Address, d.settled.Servers[entry.Name].Host)
}

// Admit lets postern dial every server that Outside returns.
func (d *Draft) Admit() {
	for _, entry := range d.Outside() {
		d.settled.Servers[entry.Name].AllowNonTailnet = true
	}
}

// DescribeOutside names the servers that Outside returns, each by the line that admits it.
func (d *Draft) DescribeOutside(w io.Writer) {
	outside := d.Outside()
	if len(outside) == 0 {
		return
	}
	fmt.Fprintln(w, "postern dials only tailnet addresses by default. These lines in the registry admit the servers outside it:")
	for _, entry := range outside {
		where := d.address(entry)
		if _, err := netip.ParseAddr(where); err != nil {
			where += "; not needed if that name resolves to a tailnet address"
		}
		fmt.Fprintf(w, "  servers: %q: allowNonTailnet: true // %s\n", entry.Name, oneLine(where))
	}
}

func looksLikeTailnet(host string) bool {
	address, err := netip.ParseAddr(host)
	if err != nil {
		return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(host), "."), ".ts.net")
	}
	return netip.MustParsePrefix("100.64.0.0/10").Contains(address.Unmap()) ||
		netip.MustParsePrefix("fd7a:115c:a1e0::/48").Contains(address)
}
