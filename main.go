// Rdblens analyzes Redis and Valkey RDB dumps offline. Run it with --help.
package main

import (
	"os"

	"github.com/rdblens/rdblens/internal/cli"
)

func main() { os.Exit(cli.Main()) }
