package broker

import (
	"slices"
	"strconv"

	"albert/internal/sandbox/inside"
)

// bundleFile holds the certificates that the sandbox's programs trust.
const bundleFile = "proxy-ca.pem"

// environment points the common clients at the proxy.
func (p *proxy) environment(port int) (env []string) {
	set := func(value string, names ...string) {
		for _, name := range names {
			env = append(env, name+"="+value)
		}
	}
	for _, loan := range p.lender.loans {
		set(loan.standIn, loan.name)
	}
	set("http://127.0.0.1:"+strconv.Itoa(port), "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
	if !slices.ContainsFunc(p.granted, site.loopback) {
		// Then loopback can only mean the command's own servers.
		set("localhost,127.0.0.1,::1", "NO_PROXY", "no_proxy")
	}
	set(inside.InputDir+"/"+bundleFile, "SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT",
		"REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO", "AWS_CA_BUNDLE")
	if p.authority != nil {
		set(p.authority.fingerprint(), "ALBERT_PROXY_SPKI") // for Chromium, which reads no bundle
	}
	return append(env,
		"NODE_USE_ENV_PROXY=1",
		"GOPROXY=", // the default, in place of the sandbox's "off"
		"GIT_TERMINAL_PROMPT=0",
		// These would contact hosts that the command did not ask for.
		"PIP_DISABLE_PIP_VERSION_CHECK=1", "npm_config_update_notifier=false",
	)
}
