// Command apigen describes package api for other languages. `go generate ./api`
// runs it, with the root of the repository as its argument.
package main

import (
	"log"
	"os"
	"path/filepath"
)

// outputs names each generated file, from the root, and what draws it.
var outputs = map[string]func(description) []byte{
	"docs/openapi.json":     openAPI,
	"sdk/src/schema.ts":     typeScript,
	"web/src/api/schema.ts": typeScript,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("apigen takes the root of the repository; run `go generate ./api`")
	}
	if err := generate(os.Args[1]); err != nil {
		log.Fatal("apigen: ", err)
	}
}

func generate(root string) error {
	api, err := read(filepath.Join(root, "api"))
	if err != nil {
		return err
	}
	for name, draw := range outputs {
		if err := os.WriteFile(filepath.Join(root, name), draw(api), 0o644); err != nil {
			return err
		}
	}
	return nil
}
