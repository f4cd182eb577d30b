// Package redact hides the parts of key names that few keys share.
package redact
