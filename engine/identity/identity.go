// Package identity describes who is calling a gateway. It holds facts only: engine/auth finds them out, and the policy
// decides what they are worth.
package identity

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"
)

// TokenSubject is the holder of POSTERN_AUTH_TOKEN. A token that the registry names is this, a colon and the name.
const TokenSubject = "token"

// User is an authenticated caller.
type User struct {
	// Subject is the stable key, to which seats, jobs, approvals and locks are bound.
	Subject string `json:"subject"`
	// Name is for people. Users can often choose it, so it grants nothing.
	Name string `json:"name,omitempty"`
	// Email is set only if the provider has verified it.
	Email  string   `json:"email,omitempty"`
	Groups []string `json:"groups,omitempty"`

	SignedIn time.Time `json:"signed_in,omitzero"` // zero if the provider does not say
	ACR      string    `json:"acr,omitempty"`
	AMR      []string  `json:"amr,omitempty"`
	Expires  time.Time `json:"expires,omitzero"` // zero for never

	// Static marks a token that has no sign-in.
	Static bool `json:"static,omitempty"`
	// Person marks a static token that only the page's sign-in form takes. Typing it there counts as a sign-in.
	Person bool `json:"person,omitempty"`
}

// Challenge is the sign-in that would be good enough.
type Challenge struct {
	MaxAge time.Duration
	ACR    []string // one of these, unless there are none
	AMR    []string // likewise
}

// IsTokenSubject reports whether a subject is kept for static tokens.
func IsTokenSubject(subject string) bool {
	return subject == TokenSubject || strings.HasPrefix(subject, TokenSubject+":")
}

// Check refuses a user who could pass for another.
func (u *User) Check() error {
	switch {
	case u.Subject == "":
		return errors.New("the sign-in has no subject; have the provider put sub in its tokens")
	case u.Static != IsTokenSubject(u.Subject):
		return fmt.Errorf("the subject %.80q cannot be used: static tokens, and only they, are %s or %[2]s:NAME", u.Subject, TokenSubject)
	}
	return nil
}

// Caller names the user in prompts and the audit trail. A name that the user may have chosen never stands alone.
func (u *User) Caller() string {
	switch {
	case u.Email != "":
		return u.Email
	case u.Name == "" || u.Name == u.Subject || u.Static:
		return u.Subject
	}
	return fmt.Sprintf("%.80s (%s)", u.Name, u.Subject)
}

// Is reports whether an operator could mean this user by a text. It errs towards yes, so it serves locks and not grants.
func (u *User) Is(text string) bool {
	return text != "" && (text == u.Subject || strings.EqualFold(text, u.Email) || strings.EqualFold(text, u.Name) || text == u.Caller())
}

// Unattended reports whether a program may be all that is behind this user.
func (u *User) Unattended() bool { return u.Static && !u.Person }

// Names are all the texts for which Is holds, but for letter case.
func (u *User) Names() []string { return []string{u.Subject, u.Email, u.Name, u.Caller()} }

// Key stands for the subject in a file's name or a shell's word.
func (u *User) Key() string {
	sum := sha256.Sum256([]byte(u.Subject))
	return hex.EncodeToString(sum[:16])
}
