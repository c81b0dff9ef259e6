package catalogue

import (
	"fmt"
	"slices"
	"strings"
)

// Effect is what an entry does besides what its roles say. A greater one is worse.
type Effect int

// The effects, as docs/catalogue.md describes them. The zero Effect is one that was not stated.
const (
	Read Effect = iota + 1
	Files
	Send
	Change
	Secret
	Destroy
	Hidden
	Wipe
)

var effectNames = []string{"read", "files", "send", "change", "secret", "destroy", "hidden", "wipe"}

func parseEffect(name string) (Effect, error) {
	effect := Effect(slices.Index(effectNames, name) + 1)
	if effect == 0 && name != "" {
		return 0, fmt.Errorf("%q is not an effect; use one of %s", name, strings.Join(effectNames, ", "))
	}
	return effect, nil
}

// Role is what a program takes a word to be.
type Role string

// The roles, as docs/catalogue.md describes them. The name of a small language is a role too.
const (
	RoleText         Role = "text"
	RoleRead         Role = "read"
	RoleList         Role = "list"
	RoleEncode       Role = "encode"
	RoleOutput       Role = "output"
	RoleOutputOrDash Role = "output-or-dash"
	RoleWrite        Role = "write"
	RoleAlter        Role = "alter"
	RoleDelete       Role = "delete"
	RoleDeleteWithin Role = "delete-within"
	RoleDevice       Role = "device"
	RoleDir          Role = "dir"
	RoleURL          Role = "url"
	RoleHost         Role = "host"
	RoleSend         Role = "send"
	RoleCommand      Role = "command"
	RoleExec         Role = "exec"
	RoleShell        Role = "shell"
	RoleParam        Role = "param"
	RoleScript       Role = "script"
	RoleCode         Role = "code"
	RoleAssign       Role = "assign"
	RolePlaceholder  Role = "placeholder"
	RoleVariable     Role = "variable"
	RoleArray        Role = "array"

	RoleSed         Role = "sed"
	RoleSedExtended Role = "sed-extended"
	RoleAwk         Role = "awk"
	RoleJQ          Role = "jq" // which has no way to change anything
	RoleMySQL       Role = "mysql"
	RoleBird        Role = "bird"
	RoleRedis       Role = "redis"
)

var (
	harmlessRoles = []Role{RoleText, RoleRead, RoleList, RoleEncode, RoleDir, RoleJQ}
	pathRoles     = []Role{
		RoleRead, RoleList, RoleEncode, RoleOutput, RoleOutputOrDash, RoleWrite, RoleAlter, RoleDelete,
		RoleDeleteWithin, RoleDevice,
	}
	languageRoles = []Role{RoleSed, RoleSedExtended, RoleAwk, RoleMySQL, RoleRedis, RoleBird, RoleJQ, "yq", "dc", "postgres", "sqlite", "mongo", "vtysh", "probe"}
	wrapperRoles  = []Role{RoleCommand, RoleExec, RoleShell}
	otherRoles    = []Role{RoleURL, RoleHost, RoleSend, RoleParam, RoleScript, RoleCode, RoleAssign, RolePlaceholder, RoleVariable, RoleArray}
)

// IsPath reports whether a word in this role names a file that the program touches.
func (r Role) IsPath() bool { return slices.Contains(pathRoles, r) }

// IsLanguage reports whether a word in this role is a program for package snippet.
func (r Role) IsLanguage() bool { return slices.Contains(languageRoles, r) }

func (r Role) harmless() bool { return slices.Contains(harmlessRoles, r) }
func (r Role) wraps() bool    { return slices.Contains(wrapperRoles, r) }
func (r Role) isCode() bool   { return r.wraps() || r.IsLanguage() || r == RoleScript || r == RoleCode }

func parseRole(name string) (Role, error) {
	role := Role(name)
	if role.harmless() || role.IsPath() || role.isCode() || slices.Contains(otherRoles, role) {
		return role, nil
	}
	return "", fmt.Errorf("%q is not a role; docs/catalogue.md lists them", name)
}

// Manner is a set of ways in which a wrapper runs its command.
type Manner uint8

// The words of an entry's runs field.
const (
	Elsewhere Manner = 1 << iota
	Background
	Fed
	Assigns
	Expands
	Bash
	Unfiltered
)

var mannerNames = []string{"elsewhere", "background", "fed", "assigns", "expands", "bash", "unfiltered"}

// Need is something that a read must have, and that a confined shell lacks. The empty Need is nothing.
type Need string

// The words of an entry's needs field, and NeedUnproven for a built-in entry that is not listed as confinable.
const (
	NeedScratch   Need = "scratch"
	NeedPrivilege Need = "privilege"
	NeedProcesses Need = "processes"
	NeedUnproven  Need = "unproven"
)

func parseNeed(name string) (Need, error) {
	if need := Need(name); slices.Contains([]Need{"", NeedScratch, NeedPrivilege, NeedProcesses}, need) {
		return need, nil
	}
	return "", fmt.Errorf("needs is %q; use scratch, privilege or processes", name)
}

// Output is what a command is known to print. The zero Output is anything.
type Output string

// The words of a rule's prints field.
const (
	Names        Output = "names"   // words that have no wildcard and do not start with a dash
	Paths        Output = "paths"   // the names of files that exist
	NulPaths     Output = "paths-0" // the same, each ended by a NUL and none starting with a dash
	LinesOfInput Output = "input"   // whole lines of its standard input
)

// syntax is a set of departures from GNU option parsing.
type syntax uint16

const (
	abbrev syntax = 1 << iota
	singleDash
	ordered
	permute
	bundle
	noDashDash
	separate
	orderedLate
	wholeWords
)

var syntaxNames = []string{"abbrev", "single-dash", "ordered", "permute", "bundle", "no-dashdash", "separate", "ordered-late", "whole-words", "gnu"}

func parseSet[Set ~uint8 | ~uint16](words string, names []string) (Set, error) {
	var set Set
	for word := range strings.FieldsSeq(words) {
		bit := slices.Index(names, word)
		if bit < 0 {
			return 0, fmt.Errorf("%q is not one of %s", word, strings.Join(names, ", "))
		}
		set |= 1 << bit
	}
	return set, nil
}
