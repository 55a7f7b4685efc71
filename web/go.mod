// This file keeps the go command out of web/ and its node_modules.
module albert/web

go 1.26.0
