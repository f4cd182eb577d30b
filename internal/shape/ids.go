package shape

import "math/bits"

// This file holds the rules. A token is a run of ASCII letters and digits. The
// common rules judge all the tokens of a window at once, by arithmetic on masks:
// keys come in no order, so a branch on their content would often be mispredicted.

// ids returns the mask of the bytes that belong to ids. rules_amd64.h repeats the
// common rules, and leaves to this function each window that meets one of its conditions.
func (w *window) ids(prefixEnds uint64) uint64 {
	digit, hex := w.digit, w.digit|w.hexLetter
	letter := w.upper | w.lower
	token := digit | letter

	// Each of these marks the last byte of so many in a row.
	token2, hex2, digit2 := token&(token<<1), hex&(hex<<1), digit&(digit<<1)
	token4, hex4, digit4 := token2&(token2<<2), hex2&(hex2<<2), digit2&(digit2<<2)
	token8 := token4 & (token4 << 4)

	// From here on a token is marked by the bit just past its end.
	all := token << 1 &^ token
	numbers := all &^ having(token, letter)
	digests := all &^ having(token, token&^hex) & (token8<<1 | token4<<1&(token2<<5)&having(token, digit))
	afterDigitAndLetter := (token + letter&(digit<<1)) ^ token
	scrambled := having(token, afterDigitAndLetter&digit) & (token4 << 1) & (token << 5)
	group := w.dash & (hex4 << 1) & (w.dash << 5)
	uuid := group & (group << 5) & (group << 10)
	ends := numbers | digests | scrambled | having(token, digit4) | uuid | uuid>>5 | uuid>>10

	ids := runsBefore(token, ends)

	if long := all & (token8 << 1) & (token8 << 9) &^ ends; long != 0 {
		ids |= w.randomTokens(long)
	}
	if stems := having(token, digit4) & having(token, letter&(letter<<1)&(letter<<2)) &^ having(token, letter&(digit<<1)) &^ digests; stems != 0 {
		ids &^= w.stems(stems)
	}
	if w.upper&ids != 0 {
		ids |= w.base64Around(ids, prefixEnds)
	}
	if w.unusual != 0 {
		ids |= w.emailAddresses()
	}
	groups := hex&^(hex4&(hex<<4)) | w.colon
	groups &= groups << 1
	groups &= groups << 2
	if groups&(groups<<4)&(groups<<7) != 0 {
		ids |= w.colonAddresses()
	}
	if marks := w.upper & (digit2>>2&(ids<<2) | digit2<<1&^(token>>1)) &^ ids; marks != 0 {
		ids |= w.weeksAndTimes(marks)
	}
	if dashes := w.dash & (ids >> 1) &^ (token << 1); dashes != 0 {
		ids |= w.minusSigns(dashes)
	}
	ids &^= w.colon << 1 & (w.colon >> 1) & 2 // the version in Django's :1:
	return ids | w.joiner&(ids<<1)&(ids>>1)   // dates, IPv4 addresses, UUIDs
}

// stems returns the words of tokens such as order12345, given the ends of tokens that are letters and then digits.
func (w *window) stems(ends uint64) (stems uint64) {
	for ; ends != 0; ends &= ends - 1 {
		if letters := span(runAround(w.tokens(), bits.TrailingZeros64(ends))) &^ w.digit; bits.OnesCount64(letters) <= longestStem && w.isWord(letters) {
			stems |= letters
		}
	}
	return stems
}

const longestStem = 24

// isWord is [IsWord] for the bytes of a mask.
func (w *window) isWord(token uint64) bool {
	upper, lower := w.upper&token, w.lower&token
	return upper|lower == token && bits.OnesCount64(token) >= 3 && (lower == 0 || upper&^(lower>>1&(lower>>2)) == 0)
}

// weeksAndTimes finds the W07 of 2026-W07 and the 59Z of 10:30:59Z, given capitals beside two digits.
func (w *window) weeksAndTimes(marks uint64) (ids uint64) {
	for ; marks != 0; marks &= marks - 1 {
		at := bits.TrailingZeros64(marks)
		start, end := runAround(w.tokens(), at)
		if token := span(start, end); token&^w.digit == 1<<at && (w.text[at] == 'W' && at == start || w.text[at] == 'Z' && at == end-1) {
			ids |= token
		}
	}
	return ids
}

// minusSigns picks, among dashes ahead of ids, those that follow no word in any script.
func (w *window) minusSigns(dashes uint64) uint64 {
	signs := dashes & ((w.colon|w.joiner)<<1 | 1)
	for dashes &^= signs; dashes != 0; dashes &= dashes - 1 {
		if at := bits.TrailingZeros64(dashes); IsPunctuation(w.text[at-1]) {
			signs |= 1 << at
		}
	}
	return signs
}

// randomTokens picks, among long tokens with few digits, those that are no run of words.
func (w *window) randomTokens(ends uint64) (ids uint64) {
	for ; ends != 0; ends &= ends - 1 {
		start, end := runAround(w.tokens(), bits.TrailingZeros64(ends))
		token := span(start, end)
		upper, lower := w.upper&token, w.lower&token
		oneCase := end-start >= 26 && (upper == 0 || lower == 0)
		jumbled := 3*bits.OnesCount64(upper) >= end-start && bits.OnesCount64(upper&(lower<<1)) >= 3
		if oneCase || jumbled {
			ids |= token
		}
	}
	return ids
}

// base64Around returns the base64 text around ids of mixed case. It stops at
// words, and at a short prefix: that of sess_Zk3x-9Qa or of v1_Zk3x-9Qa.
func (w *window) base64Around(ids, prefixEnds uint64) uint64 {
	token := w.tokens()
	withLower := having(token, w.lower)
	mixed := withLower & having(token, w.upper&ids)
	jumbled := withLower & having(token, w.upper&^(w.lower>>1&(w.lower>>2)))
	words := token << 1 & (token << 2) & (token << 3) &^ (token | having(token, w.digit) | jumbled)
	text := token | w.base64&^(words|runsBefore(token, words)>>1|(token+1)&prefixEnds&^token)
	return runsBefore(text, having(text, mixed>>1))
}

var addressSymbols = [256]bool{'+': true, '%': true, '\'': true}

func (w *window) emailAddresses() (ids uint64) {
	text := w.tokens() | w.joiner
	for signs := w.unusual; signs != 0; signs &= signs - 1 {
		at := bits.TrailingZeros64(signs)
		if w.text[at] != '@' {
			continue
		}
		start, _ := runAround(text, at)
		for start > 0 && (w.text[start-1] >= 0x80 || addressSymbols[w.text[start-1]]) {
			start, _ = runAround(text, start-1)
		}
		_, end := runAround(text, at+1)
		dotted := false
		for marks := w.joiner &^ w.dash & span(at, end); marks != 0; marks &= marks - 1 {
			if mark := bits.TrailingZeros64(marks); w.text[mark] == '_' {
				end = mark
				break
			}
			dotted = true
		}
		if !dotted || start == at {
			continue
		}
		// In reset_ann@example.com the first word more likely names the family.
		for i := 1; start == 0 && i < at-1; i++ {
			if w.text[i] == '_' {
				start = i + 1
			}
		}
		ids |= span(start, end)
	}
	return ids
}

// colonAddresses finds IPv6 and MAC addresses.
func (w *window) colonAddresses() (ids uint64) {
	tokens, hex := w.tokens(), w.digit|w.hexLetter
	for at := 0; at < w.length; at++ {
		start, end, groups, shortened := at, at, 0, false
		for {
			_, next := runAround(tokens, at)
			if next == at && groups > 0 && w.colon>>at&1 != 0 && !shortened {
				shortened = true
			} else if next == at || next-at > 4 || span(at, next)&^hex != 0 {
				at = next
				break
			} else {
				end = next
				groups++
			}
			if at = next; w.colon>>at&1 == 0 {
				break
			}
			at++
		}
		// Groups of one character throughout are more likely a:1:b:2:c:3.
		if groups >= 6 && end-start > 2*groups+3 || shortened && groups >= 3 {
			ids |= span(start, end)
		}
	}
	return ids
}
