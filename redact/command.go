package redact

import (
	"regexp"
	"strings"
)

// withheld stands for a part of a command line that is not known to be harmless.
const withheld = "..."

var (
	programName = regexp.MustCompile(`^[\w./\\:+~-]+$`)
	longFlag    = regexp.MustCompile(`^--[a-z][a-z0-9]*(-[a-z0-9]+)*$`)
	shortFlag   = regexp.MustCompile(`^-[A-Za-z]`)
	variable    = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)
	shell       = regexp.MustCompile(`(^|/)(ba|da|z)?sh$`)
	shellWord   = regexp.MustCompile(`(?s)(?:\\.|'[^']*'?|"(?:\\.|[^"])*"?|[^\s'"])+`)
	webAddress  = regexp.MustCompile(`^(https?|wss?)://\S+$`)
)

// Command writes a command line with only what is known to be harmless: the
// program, the names of flags and variables, cleaned URLs, and the words that
// isFile accepts, if it is not nil. No list of the flags that take a secret
// would be complete.
func Command(args []string, isFile func(string) bool) string {
	var words []string
	for i, arg := range args {
		word := harmless(arg, isFile)
		if i == 0 && programName.MatchString(arg) {
			word = Text(arg)
		} else if i == 2 && shell.MatchString(args[0]) && args[1] == "-c" {
			word = "'" + Command(shellWords(arg), isFile) + "'"
		}
		if n := len(words); word != withheld || n == 0 || words[n-1] != withheld {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// shellWords splits a script well enough that what is in quotes stays one word.
func shellWords(script string) []string {
	words := shellWord.FindAllString(script, -1)
	for i, word := range words {
		words[i] = strings.Trim(word, `'"`)
	}
	return words
}

func harmless(arg string, isFile func(string) bool) string {
	name, value, assigns := strings.Cut(arg, "=")
	switch {
	case arg == "-", arg == "--", longFlag.MatchString(arg), len(arg) == 2 && shortFlag.MatchString(arg):
		return maskTokens(arg)
	case assigns && longFlag.MatchString(name):
		return name + "=" + harmlessValue(value, isFile)
	case assigns && variable.MatchString(name) && strings.Trim(value, "=") != "":
		return maskTokens(name) + "=" + harmlessValue(value, isFile)
	case shortFlag.MatchString(arg):
		return arg[:2] + withheld // -su cannot be told from -pPASSWORD
	}
	return harmlessValue(arg, isFile)
}

func harmlessValue(value string, isFile func(string) bool) string {
	if webAddress.MatchString(value) {
		// A password with a slash in it ends the authority early.
		if clean := URL(value); !strings.Contains(strings.ReplaceAll(clean, "/@", ""), "@") {
			return clean
		}
	} else if isFile != nil && isFile(value) {
		return Text(value)
	}
	return withheld
}

// Output cleans what a command printed. It may have echoed its arguments or its
// environment, whose secrets are masked wherever they stand.
func Output(text string, args, environment []string) string {
	var scrubber Scrubber
	for _, entry := range environment {
		if name, value, _ := strings.Cut(entry, "="); isSecretName(name) && name != "PWD" && name != "OLDPWD" || strings.HasSuffix(name, "_PASS") {
			scrubber.Learn(value)
		}
	}
	for _, arg := range args {
		for _, secret := range argumentSecrets.FindAllStringSubmatch(arg, -1) {
			scrubber.Learn(strings.Join(secret[1:], ""))
		}
	}
	lines := strings.Split(scrubber.replacer(func(string) string { return Mask }).Replace(text), "\n")
	for i, line := range lines {
		lines[i] = Text(line)
	}
	return strings.Join(lines, "\n")
}

// argumentSecrets finds the password in user:PASSWORD, -pPASSWORD and NAME=PASSWORD.
var argumentSecrets = regexp.MustCompile(`(?:^|\s)-p([^\s'"]+)|\w[:=] ?([^\s'"@/:=]+)(?:[\s'"@]|$)`)
