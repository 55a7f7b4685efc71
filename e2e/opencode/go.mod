// This file keeps the go command out of this folder and its node_modules.
module albert/e2e/opencode

go 1.26.0
