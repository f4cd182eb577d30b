package traffic

import (
	"slices"

	"github.com/rdblens/rdblens/parser"
)

// A wholeValueRule says when a command reads or frees all of a value, so that
// its cost follows the key's size.
type wholeValueRule struct {
	command string
	applies parser.Type // on any other type the command fails at once
	bounds  [2]string   // the two arguments after the key, if it takes a range
	frees   bool        // it applies to keys that it writes, and not only those that it reads
	bit     uint32
}

const (
	anyType         = parser.Type(parser.TypeCount)
	lastRangeOption = 7 // LIMIT or COUNT comes no later
)

var everyIndex = [2]string{"0", "-1"}

// UNLINK is left out, because it frees a big value on another thread.
var wholeValueRules = [...]wholeValueRule{
	{command: "COPY", applies: anyType},
	{command: "DEL", applies: anyType, frees: true},
	{command: "DUMP", applies: anyType},
	{command: "GET", applies: parser.TypeString},
	{command: "GETDEL", applies: parser.TypeString, frees: true},
	{command: "GETEX", applies: parser.TypeString, frees: true},
	{command: "GETRANGE", applies: parser.TypeString, bounds: everyIndex},
	{command: "GETSET", applies: parser.TypeString, frees: true},
	{command: "HGETALL", applies: parser.TypeHash},
	{command: "HKEYS", applies: parser.TypeHash},
	{command: "HVALS", applies: parser.TypeHash},
	{command: "LRANGE", applies: parser.TypeList, bounds: everyIndex},
	{command: "MGET", applies: parser.TypeString},
	{command: "MIGRATE", applies: anyType, frees: true},
	{command: "SMEMBERS", applies: parser.TypeSet},
	{command: "SORT", applies: anyType},
	{command: "SORT_RO", applies: anyType},
	{command: "SUNION", applies: parser.TypeSet},
	{command: "SUNIONSTORE", applies: parser.TypeSet},
	{command: "XRANGE", applies: parser.TypeStream, bounds: [2]string{"-", "+"}},
	{command: "XREVRANGE", applies: parser.TypeStream, bounds: [2]string{"+", "-"}},
	{command: "ZRANGE", applies: parser.TypeZSet, bounds: everyIndex},
	{command: "ZRANGEBYLEX", applies: parser.TypeZSet, bounds: [2]string{"-", "+"}},
	{command: "ZRANGEBYSCORE", applies: parser.TypeZSet, bounds: [2]string{"-inf", "+inf"}},
	{command: "ZREVRANGE", applies: parser.TypeZSet, bounds: everyIndex},
	{command: "ZREVRANGEBYLEX", applies: parser.TypeZSet, bounds: [2]string{"+", "-"}},
	{command: "ZREVRANGEBYSCORE", applies: parser.TypeZSet, bounds: [2]string{"+inf", "-inf"}},
	{command: "ZUNION", applies: anyType},
	{command: "ZUNIONSTORE", applies: anyType},
}

// covers reports whether a call takes the whole of one of its keys.
func (rule *wholeValueRule) covers(args *arguments, use keyUse) bool {
	if !use.read && !rule.frees {
		return false
	}
	if rule.bounds[0] == "" {
		return true
	}
	byValue := false
	for i := 4; i < min(args.count, lastRangeOption+1); i++ {
		if args.is(i, "LIMIT") || args.is(i, "COUNT") {
			return false
		}
		byValue = byValue || args.is(i, "BYSCORE") || args.is(i, "BYLEX")
	}
	if byValue { // ZRANGE, in either direction
		return isLowest(args, 2) && isHighest(args, 3) || isHighest(args, 2) && isLowest(args, 3)
	}
	return isBound(args, 2, rule.bounds[0]) && isBound(args, 3, rule.bounds[1])
}

func isBound(args *arguments, i int, bound string) bool {
	return args.is(i, bound) || bound == "+inf" && args.is(i, "inf")
}

func isLowest(args *arguments, i int) bool  { return args.is(i, "-") || args.is(i, "-inf") }
func isHighest(args *arguments, i int) bool { return args.is(i, "+") || isBound(args, i, "+inf") }

// wholeUse counts the whole-value calls on one key.
type wholeUse struct {
	calls uint32
	rules uint32 // the bit of each rule that applied
}

func (u wholeUse) with(rule uint32) wholeUse {
	return wholeUse{max(u.calls, u.calls+1), u.rules | rule}
}

// commandsOn names the commands used that work on a value of the given type.
func (u wholeUse) commandsOn(typ parser.Type) (names []string) {
	for i := range wholeValueRules {
		if rule := &wholeValueRules[i]; u.rules&rule.bit != 0 && slices.Contains([]parser.Type{typ, anyType}, rule.applies) {
			names = append(names, rule.command)
		}
	}
	return names
}
