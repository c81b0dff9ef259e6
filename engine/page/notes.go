package page

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"postern/engine/audit"
	"postern/engine/identity"
	"postern/engine/result"
)

// This file keeps what the page remembers for a user, such as a session or a result, where any replica finds it.
// A note is sealed under its key, of which the store has only a digest. So with a secret in the key, neither the store
// nor its backups reveal the note.

// derive gives a secret for one purpose, which tells nothing of the one it came from.
func derive(secret, purpose string) string { return hex.EncodeToString(deriveKey(secret, purpose)) }

func deriveKey(secret, purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

func sealer(key string) cipher.AEAD {
	// The other way round, HMAC would shorten a long key to the very digest that the store has.
	block, _ := aes.NewCipher(deriveKey("seal", key)) // the key has a right length
	gcm, _ := cipher.NewGCMWithRandomNonce(block)     // and the block is AES
	return gcm
}

func sealedNote(key string, owner identity.User, value any, expires time.Time) audit.Note {
	return audit.Note{Key: key, Owner: owner.Names(), Body: sealer(key).Seal(nil, nil, result.Encode(value), nil), Expires: expires}
}

// openNote leaves into as it is if there is no such note, or its seal is broken.
func (p *page) openNote(key string, into any) (found bool, _ error) {
	sealed, _, err := p.Store.Note(key, time.Now())
	if err != nil {
		return false, err
	}
	body, err := sealer(key).Open(nil, nil, sealed, nil)
	return err == nil && json.Unmarshal(body, into) == nil, nil
}

func (v *visit) noteKey(name string) string { return v.session.User.Key() + "/" + name }

func (v *visit) note(name string, value any, lifetime time.Duration) audit.Note {
	return sealedNote(v.noteKey(name), v.session.User, value, time.Now().Add(lifetime))
}

func (v *visit) remember(name string, value any, lifetime time.Duration) error {
	return v.page.Store.PutNote(v.note(name, value, lifetime), time.Now())
}

func (v *visit) recall(name string, into any) (found bool, err error) {
	return v.page.openNote(v.noteKey(name), into)
}
