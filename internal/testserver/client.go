package testserver

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"

	"github.com/rdblens/rdblens/internal/resp"
)

// Error is an error reply from the server.
type Error string

func (e Error) Error() string { return string(e) }

// Client is a minimal RESP2 client, for one goroutine at a time.
//
// An argument is a string, a []byte, or anything else as fmt.Sprint writes it.
// A reply is a string, an int64, nil, an Error, or a []any of these.
type Client struct {
	conn net.Conn
	in   *bufio.Reader
}

// Dial connects to the server at a unix socket.
func Dial(socket string) (*Client, error) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return nil, err
	}
	return &Client{conn: conn, in: bufio.NewReader(conn)}, nil
}

// Close drops the connection.
func (c *Client) Close() { _ = c.conn.Close() }

// Do runs one command. An error reply is returned as an error that wraps an Error.
func (c *Client) Do(args ...any) (any, error) {
	replies, err := c.Pipeline([][]any{args})
	if err != nil {
		return nil, err
	}
	return replies[0], nil
}

// Int runs a command whose reply is an integer.
func (c *Client) Int(args ...any) (int64, error) { return do[int64](c, args) }

// Text runs a command whose reply is a string.
func (c *Client) Text(args ...any) (string, error) { return do[string](c, args) }

func do[T any](c *Client, args []any) (T, error) {
	reply, err := c.Do(args...)
	value, ok := reply.(T)
	if err == nil && !ok {
		err = fmt.Errorf("%v: reply %#v is no %T", args[0], reply, value)
	}
	return value, err
}

// Info returns the fields of INFO, such as "used_memory".
func (c *Client) Info() (map[string]string, error) {
	text, err := c.Text("INFO")
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			fields[name] = value
		}
	}
	return fields, err
}

// Pipeline sends all the commands at once and returns a reply for each. If any
// reply is an Error, the first is also returned as the error.
func (c *Client) Pipeline(commands [][]any) ([]any, error) {
	// The server buffers replies without limit, so writing first cannot deadlock.
	if err := c.send(commands); err != nil {
		return nil, err
	}
	var refusal error
	replies := make([]any, len(commands))
	for i, command := range commands {
		var err error
		if replies[i], err = c.Receive(); err != nil {
			return nil, err
		}
		if e, ok := replies[i].(Error); ok && refusal == nil {
			refusal = fmt.Errorf("%v: %w", command[0], e)
		}
	}
	return replies, refusal
}

func (c *Client) send(commands [][]any) error {
	var out []byte
	for _, command := range commands {
		out = resp.AppendHead(out, len(command))
		for _, arg := range command {
			text, ok := arg.([]byte)
			if !ok {
				text = fmt.Append(nil, arg)
			}
			out = resp.AppendBulk(out, text)
		}
	}
	_, err := c.conn.Write(out)
	return err
}

// Receive reads one reply without sending anything, as after MONITOR.
func (c *Client) Receive() (any, error) {
	line, err := c.in.ReadString('\n')
	if err != nil {
		return nil, err
	}
	marker, text := line[0], strings.TrimSuffix(line[1:], "\r\n")
	switch marker {
	case '+':
		return text, nil
	case '-':
		return Error(text), nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err != nil || !strings.ContainsRune(":$*", rune(marker)):
		return nil, fmt.Errorf("unexpected reply %q", line)
	case marker == ':':
		return n, nil
	case n < 0:
		return nil, nil
	case marker == '$':
		body := make([]byte, n+2)
		_, err := io.ReadFull(c.in, body)
		return string(body[:n]), err
	}
	items := make([]any, n)
	for i := range items {
		if items[i], err = c.Receive(); err != nil {
			return nil, err
		}
	}
	return items, nil
}
