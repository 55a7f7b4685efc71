// This file keeps the go command out of node_modules.
module albert/e2e/telegram

go 1.26.0
