package hostname

import "testing"

func TestNormal(t *testing.T) {
	for host, want := range map[string]string{
		"Example.COM.": "example.com", "192.0.2.1": "192.0.2.1", "2001:DB8:0:0::01": "2001:db8::1",
		"::ffff:192.0.2.1": "192.0.2.1", "::FFFF:c000:201": "192.0.2.1", "No:Address": "no:address", "": "",
	} {
		if got := Normal(host); got != want {
			t.Errorf("Normal(%q) = %q, want %q", host, got, want)
		}
	}
}

func TestPort(t *testing.T) {
	for text, want := range map[string]string{"443": "443", "0443": "443", "65535": "65535", "65536": "", "0": "", "": "", "+1": "", "https": ""} {
		if got, ok := Port(text); got != want || ok != (want != "") {
			t.Errorf("Port(%q) = %q, %v, want %q", text, got, ok, want)
		}
	}
}

func TestIsLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "LocalHost": true, "127.0.0.2": true, "::1": true, "::ffff:127.0.0.1": true,
		"localhost.example.com": false, "localho\u017ft": false, "127.1": false, "0.0.0.0": false, "": false,
	} {
		if got := IsLoopback(host); got != want {
			t.Errorf("IsLoopback(%q) = %v", host, got)
		}
	}
}
