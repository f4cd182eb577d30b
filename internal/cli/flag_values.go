package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdblens/rdblens/internal/units"
)

// A flagValue is a flag that hands its text to a function.
type flagValue struct {
	placeholder string // stands for the value in help
	initial     string
	set         func(string) error
}

func (v flagValue) Type() string          { return v.placeholder }
func (v flagValue) String() string        { return v.initial }
func (v flagValue) Set(text string) error { return v.set(text) }

// parsedValue stores what parse makes of the text.
func parsedValue[T any](placeholder string, target *T, parse func(string) (T, error)) flagValue {
	return flagValue{placeholder: placeholder, set: func(text string) (err error) {
		*target, err = parse(text)
		return err
	}}
}

func sizeValue(target *int64) flagValue {
	value := parsedValue("SIZE", target, units.ParseSize)
	if *target != 0 {
		value.initial = units.Size(*target)
	}
	return value
}

// countValue takes a decimal number from least up.
func countValue[N int | int64](target *N, least N) flagValue {
	value := flagValue{placeholder: "N", set: func(text string) error {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < int64(least) {
			return fmt.Errorf("want a whole number from %d up", least)
		}
		*target = N(n)
		return nil
	}}
	if *target != 0 {
		value.initial = fmt.Sprint(*target)
	}
	return value
}

func textValue[Text ~string](placeholder string, target *Text) flagValue {
	return flagValue{placeholder, string(*target), func(text string) error {
		*target = Text(text)
		return nil
	}}
}

// listValue collects each use of a flag. Commas are not special, since names may hold them.
func listValue[Text ~string](placeholder string, target *[]Text) flagValue {
	return flagValue{placeholder: placeholder, set: func(text string) error {
		*target = append(*target, Text(text))
		return nil
	}}
}

// commaValue calls add for each item of a comma-separated list.
func commaValue(placeholder string, add func(string) error) flagValue {
	return flagValue{placeholder: placeholder, set: func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			if err := add(strings.TrimSpace(item)); err != nil {
				return err
			}
		}
		return nil
	}}
}

func ageValue(target *time.Duration) flagValue {
	return flagValue{"AGE", strings.TrimSuffix(target.String(), "0m0s"), func(text string) (err error) {
		if *target, err = units.ParseAge(text); err != nil {
			err = fmt.Errorf("%w, or 0 for no limit", err)
		}
		return err
	}}
}

func toleranceValue(target *time.Duration) flagValue {
	age := ageValue(target)
	return flagValue{"AGE", target.String(), func(text string) (err error) {
		if *target, err = time.ParseDuration(text); (err != nil || *target < 0) && age.Set(text) != nil {
			return errors.New("want 0 or a time with its unit, such as 500ms, 10s or 1d")
		}
		return nil
	}}
}

// amountValue takes a number from 0 up, with or without its unit.
func amountValue(placeholder string, target *float64, unit, want string) flagValue {
	value := flagValue{placeholder: placeholder, set: func(text string) (err error) {
		*target, err = strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, unit)), 64)
		if err != nil || !(*target >= 0) || math.IsInf(*target, 0) {
			return errors.New("want " + want)
		}
		return nil
	}}
	if *target != 0 {
		value.initial = fmt.Sprint(*target)
	}
	return value
}

func percentValue(target *float64) flagValue {
	return amountValue("PERCENT", target, "%", "a percentage from 0 up, such as 20 or 2.5%")
}

// addChoice adds a flag that takes one of a few words, which shells then complete.
func addChoice[Word ~string](c *call, name, placeholder string, target *Word, words []string, usage string) {
	c.flags.Var(flagValue{placeholder, string(*target), func(text string) error {
		if *target = Word(strings.ToLower(text)); !slices.Contains(words, string(*target)) {
			return fmt.Errorf("want one of %s", strings.Join(words, ", "))
		}
		return nil
	}}, name, usage)
	c.completeWith(name, words)
}
