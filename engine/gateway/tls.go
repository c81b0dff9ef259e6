package gateway

import (
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"time"
)

// renewAfter is how soon a renewed certificate is noticed.
const renewAfter = time.Second

// tlsConfig offers HTTP/1.1 alone, in which one request has one connection and so one set of timeouts.
func tlsConfig(options Options) (*tls.Config, error) {
	if options.TLSCert == "" || options.TLSKey == "" {
		return nil, errors.New("TLS needs both --tls-cert and --tls-key")
	}
	current, err := tls.LoadX509KeyPair(options.TLSCert, options.TLSKey)
	if err != nil {
		return nil, fmt.Errorf("cannot use --tls-cert and --tls-key: %w; they name PEM files, of the certificate chain and of its key", err)
	}
	var mu sync.Mutex
	loaded := time.Now()
	return &tls.Config{NextProtos: []string{"http/1.1"}, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(loaded) > renewAfter {
			// Halfway through a renewal the files do not match, and the old pair stays.
			if renewed, err := tls.LoadX509KeyPair(options.TLSCert, options.TLSKey); err == nil {
				current = renewed
			}
			loaded = time.Now()
		}
		return new(current), nil
	}}, nil
}
