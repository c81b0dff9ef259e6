package gateway_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"postern/engine"
	"postern/engine/gateway"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

func TestAPortAloneMeansLoopback(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"0", ":0", "127.0.0.1:0"} {
		listener, err := gateway.Listen(gateway.Options{Address: address})
		must(t, err)
		expect(t, listener.URL(), "http://127.0.0.1:")
		must(t, listener.Close())
	}
}

func TestAddressesThatAreRefused(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"0.0.0.0:0": "--behind-proxy", "[::]:0": "--tls-cert", "192.0.2.1:0": "in the clear",
		"": "HOST:PORT", "localhost": "HOST:PORT", "70000": "HOST:PORT", "-1": "HOST:PORT", "http://localhost:8080": "HOST:PORT",
	} {
		_, err := gateway.Listen(gateway.Options{Address: address})
		expect(t, fmt.Sprint(err), want)
	}
	_, err := gateway.Listen(gateway.Options{Address: "0", TLSCert: "cert.pem"})
	expect(t, fmt.Sprint(err), "both")
}

// issue writes a self-signed certificate, and returns a client that trusts it alone.
func issue(t *testing.T, options gateway.Options) *http.Client {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	must(t, os.WriteFile(options.TLSCert, text, 0o600))
	must(t, os.WriteFile(options.TLSKey, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(text)
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
}

func TestTLSFollowsARenewal(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	options := gateway.Options{Address: "0", TLSCert: filepath.Join(dir, "cert.pem"), TLSKey: filepath.Join(dir, "key.pem")}
	client := issue(t, options)
	g := testagent.StartGatewayWith(t, engine.Options{Registry: testbed.Registry(t, ""), StateDir: dir}, options)
	healthy := func() bool {
		response, err := client.Get(g.URL + "/healthz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK && response.TLS != nil
	}
	if !healthy() {
		t.Fatal("no answer over TLS")
	}
	client = issue(t, options)
	eventually(t, "the new certificate is served", healthy)
}
