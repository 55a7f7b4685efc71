// This file keeps the go command out of sdk/ and its node_modules.
module albert/sdk

go 1.26.0
