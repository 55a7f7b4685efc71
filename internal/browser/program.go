// Package browser drives a Chromium that runs in a sandbox. The browser is
// trusted no more than the pages in it: what it sends back is bounded, and no
// error of this package repeats it.
package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/workspace"
)

// usualPrograms are the real executables. The wrappers in /usr/bin read files
// that a sandbox does not have.
var usualPrograms = []string{
	"/usr/lib/chromium/chromium",
	"/usr/lib64/chromium-browser/chromium-browser",
	"/usr/lib/chromium-browser/chromium-browser",
	"/opt/google/chrome/chrome",
}

// Find resolves a path to Chromium. With none, it looks in the usual places.
func Find(path string) (string, error) {
	if path == "" {
		for _, usual := range usualPrograms {
			if program, err := Find(usual); err == nil {
				return program, nil
			}
		}
		return "", errors.New("no Chromium was found; install it (`apt install chromium`; a snap or flatpak will not do), or give its path")
	}
	program, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", fmt.Errorf("there is no Chromium at %q", path)
	}
	if info, err := os.Stat(program); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return "", fmt.Errorf("%q is not a program", path)
	}
	if !layer.WithinAny(program, sandbox.SystemRoots()) && !strings.HasPrefix(filepath.Dir(program), "/opt/") {
		return "", fmt.Errorf("%q must be under /usr or in a folder of its own under /opt, since the browser sees none of your folders", path)
	}
	return program, nil
}

// Mounts shows the system and the program, less whatever of the owner's lies there.
func Mounts(program string, owners workspace.Mounts) workspace.Mounts {
	mounts := workspace.Mounts{System: sandbox.SystemRoots()}
	if !layer.WithinAny(program, mounts.System) {
		mounts.System = append(mounts.System, filepath.Dir(program))
	}
	folders := slices.Concat(owners.Workspaces, owners.References)
	masks := slices.DeleteFunc(slices.Clone(owners.Masks), func(mask workspace.Mask) bool { return layer.WithinAny(mask.Path, folders) })
	for _, folder := range folders {
		masks = append(masks, workspace.Mask{Path: folder, Dir: true})
	}
	mounts.Masks = slices.DeleteFunc(masks, func(mask workspace.Mask) bool { return !layer.WithinAny(mask.Path, mounts.System) })
	return mounts
}

// Probe checks that the program starts in a sandbox and runs a script there.
func Probe(ctx context.Context, backend sandbox.Backend, limits sandbox.Limits, program string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("it did not answer within a minute"))
	defer cancel()
	box, err := backend.Create(ctx, sandbox.Spec{Mounts: Mounts(program, workspace.Mounts{}), Limits: limits})
	if err != nil {
		return err
	}
	defer func() { _ = box.Destroy() }()
	tab, err := Open(ctx, box, program, Proxy{})
	if err != nil {
		return err
	}
	defer tab.Close()
	_, err = tab.Read(ctx, func(string) bool { return true })
	return err
}

// Proxy is the one way out of the sandbox. The zero value is none.
type Proxy struct {
	URL string
	// Key is the hash of the public key that signs its certificates.
	Key string
}

func commandLine(program string, proxy Proxy) []string {
	return []string{
		// Chromium takes commands on descriptor 3 and answers on 4.
		"/bin/sh", "-c", `exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null`, program,
		"--headless", "--remote-debugging-pipe", "--user-data-dir=/tmp/profile", "--no-startup-window",
		// Its own sandbox needs new namespaces, which ours forbids.
		"--no-sandbox", "--no-zygote", "--disable-gpu", "--in-process-gpu", "--disable-crash-reporter",
		// One process holds all frames, so that one session reaches them.
		"--disable-site-isolation-trials", "--block-new-web-contents",
		"--ignore-certificate-errors-spki-list=" + proxy.Key,
		"--no-first-run", "--no-pings", "--mute-audio", "--deny-permission-prompts", "--password-store=basic",
		"--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-default-apps",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-field-trial-config",
		"--blink-settings=imagesEnabled=false",
		"--enable-features=NetworkServiceInProcess2",
		"--disable-features=AutofillServerCommunication,HttpsUpgrades,OptimizationHints,Translate,MediaRouter,BackForwardCache," +
			"PreconnectToSearch,SpareRendererForSitePerProcess,IsolateSandboxedIframes,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI",
	}
}
