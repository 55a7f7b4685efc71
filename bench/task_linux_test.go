package bench

import (
	"fmt"
	"strings"

	. "albert/internal/alberttest"
)

// writeProject makes a small program with two bugs, in files of an ordinary length.
func writeProject(files *Albert) {
	source := func(name, code string) {
		for n := range 20 {
			code += fmt.Sprintf("\n# Prints field %[1]d of each order.\nfield_%[1]d() {\n  cut -d, -f%[1]d orders.csv\n}\n", n+1)
		}
		files.Write("shop/"+name+".sh", code)
	}
	source("tax", "with_tax() { echo $(($1 * 112 / 100)); }\n")
	source("discount", "discounted() { echo $(($1 + $2)); }\n")
	source("cart", "total() { with_tax \"$(discounted \"$1\" \"$2\")\"; }\n")
	files.Write("README.md", "# Shop\n\nTax is 21 per cent. Test with `sh tests/run.sh`.\n\n"+fileContent)
	files.Write("tests/run.sh", `for part in shop/*.sh; do . "$part"; done
check() { [ "$2" = "$3" ] || { echo "FAIL $1: got $2, want $3"; exit 1; }; }
check tax "$(with_tax 100)" 121
check discount "$(discounted 100 10)" 90
echo "all passed"
`)
}

// task is "the tests fail; fix them", as an agent goes about it: 20 steps of one
// call each. Eleven read, four write and five run a command, of which two fail.
func task(use tools) []call {
	test := use.shell("sh tests/run.sh")
	return []call{
		showing("shop", use.list(".")),
		showing("per cent", use.read("README.md")),
		showing("FAIL tax", test),
		showing("check tax", use.read("tests/run.sh")),
		showing("cart.sh", use.search("with_tax")),
		showing("112", use.read("shop/tax.sh")),
		use.edit("shop/tax.sh", "112", "121"),
		showing("FAIL discount", test),
		showing("discount.sh", use.search("discounted")),
		showing("discounted()", use.read("shop/discount.sh")),
		showing("total()", use.read("shop/cart.sh")),
		use.edit("shop/discount.sh", "$1 + $2", "$1 - $2"),
		showing("all passed", test),
		showing("run.sh", use.list("tests")),
		use.edit("tests/run.sh", `echo "all passed"`, "check total \"$(total 110 10)\" 121\necho \"three passed\""),
		showing("three passed", test),
		showing("tax.sh", use.search("121")),
		use.write("CHANGES.md", "# Changes\n\n"+strings.Repeat("- The tax and the discount are mended, and the total is tested.\n", 3)),
		showing("3", use.shell("grep -c mended CHANGES.md")),
		showing("mended", use.read("CHANGES.md")),
	}
}
