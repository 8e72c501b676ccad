package checkrun

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"replaybench/internal/check"
)

const maxReportBytes = 256 << 20

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitProblem `xml:"failure"`
	Skipped *struct{}     `xml:"skipped"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func newXMLDecoder(reports io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(io.LimitReader(reports, maxReportBytes))
	decoder.CharsetReader = func(name string, input io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	return decoder
}

// readJUnit reads any number of JUnit XML documents, one after another.
func (f *findings) readJUnit(reports io.Reader) {
	for decoder := newXMLDecoder(reports); ; {
		token, err := decoder.Token()
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "testcase" {
			var c junitCase
			if err = decoder.DecodeElement(&c, &start); err == nil {
				f.addCase(c)
			}
		}
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			f.breaks("its JUnit report cannot be read: " + err.Error())
			return
		}
	}
}

func (f *findings) addCase(c junitCase) {
	key := check.Key(c.Class, junitName(c.Name))
	switch {
	case c.Error != nil && c.Error.Message == "collection failure": // pytest could not import a file
		f.breaks(c.Error.Text)
	default:
		f.add(key, c.status())
	}
}

func (c junitCase) status() check.Status {
	switch {
	case c.Error != nil || c.Failure != nil:
		return check.Fail
	case c.Skipped != nil:
		return check.Skip
	}
	return check.Pass
}

var (
	goSubtest    = regexp.MustCompile(`^(Test|Fuzz)\w*/\S*$`)
	parametrised = regexp.MustCompile(`^[^\s/\[(]+(\([^/\[]*\))?\[`)
)

// junitName escapes a test's name, except for what marks a Go subtest or a parametrised case.
func junitName(name string) string {
	if goSubtest.MatchString(name) {
		return name
	}
	parent := parametrised.FindString(name)
	return parent + check.Literal(strings.TrimPrefix(name, parent))
}
