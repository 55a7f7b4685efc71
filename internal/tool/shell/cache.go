package shell

import (
	"albert/internal/sandbox/buildcache"
	"albert/internal/sandbox/inside"
	"albert/internal/workspace"
)

// borrowCache returns the cache of calls with the same folders, hidden files,
// hosts and credentials. So a command that ran unasked cannot plant anything for
// one that the owner approves, and no file outlasts the right to read it.
func (s shell) borrowCache(mounts workspace.Mounts, n network) (*buildcache.Shelf, error) {
	var hidden, sites []string
	for _, mask := range mounts.Masks {
		hidden = append(hidden, mask.Path)
	}
	for _, site := range n.destinations {
		sites = append(sites, site.Name)
	}
	return s.Cache.Borrow(mounts.Workspaces, mounts.References, hidden, sites, n.request.Credentials)
}

func cacheEnvironment(n *network) []string {
	env := []string{"XDG_CACHE_HOME=" + inside.CacheDir, "npm_config_cache=" + inside.CacheDir + "/npm", "npm_config_logs_dir=/tmp/npm-logs"}
	if n.granted() {
		return append(env, "GOMODCACHE="+inside.CacheDir+"/go-mod") // the owner's is read-only
	}
	return append(env, "npm_config_fetch_retries=0") // or npm waits 70 s for a network that will not come
}
