package registry

import (
	"errors"
	"path/filepath"

	"albert/api"
)

// Browser is the Chromium that the owner turned on.
type Browser = api.Browser

func checkBrowser(browser *Browser) error {
	if browser != nil && !filepath.IsAbs(browser.Program) {
		return errors.New("the browser's program must be an absolute path; run `albert browser enable`")
	}
	return nil
}
