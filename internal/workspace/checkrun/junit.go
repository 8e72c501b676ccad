package checkrun

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/htmlindex"

	"replaybench/internal/check"
)

const maxReportBytes = 256 << 20

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *struct{}     `xml:"failure"`
	Skipped *struct{}     `xml:"skipped"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// readJUnit reads any number of JUnit XML documents, one after another.
func (f *findings) readJUnit(reports io.Reader) {
	decoder := xml.NewDecoder(io.LimitReader(reports, maxReportBytes))
	decoder.CharsetReader = func(name string, input io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	for {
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
	key := check.Key(c.Class, c.Name)
	switch {
	case c.Error != nil && c.Error.Message == "collection failure": // pytest could not import a file
		f.breaks(c.Error.Text)
	case c.Error != nil || c.Failure != nil:
		f.add(key, check.Fail)
	case c.Skipped != nil:
		f.add(key, check.Skip)
	default:
		f.add(key, check.Pass)
	}
}

func removeReports(work, glob string) error {
	if glob != "" && (!doublestar.ValidatePattern(glob) || !fs.ValidPath(path.Clean(glob))) {
		return fmt.Errorf("junit pattern %q is not a glob inside the work tree; write one like reports/*.xml", glob)
	}
	eachReport(work, glob, func(root *os.Root, name string, _ fs.FileMode) {
		if root.Remove(name) != nil {
			// Left in a read-only folder, it would be read as the check's own.
			_ = root.Chmod(path.Dir(name), 0o755)
			_ = root.Remove(name)
		}
	})
	return nil
}

func (f *findings) readReports(work, glob string) {
	eachReport(work, glob, func(root *os.Root, name string, mode fs.FileMode) {
		if !mode.IsRegular() {
			return
		}
		file, err := root.Open(name)
		if err != nil {
			f.breaks("its JUnit report cannot be read: " + err.Error())
			return
		}
		defer file.Close()
		f.readJUnit(file)
	})
}

// eachReport visits what matches glob, is no folder and lies behind no symlink.
func eachReport(work, glob string, visit func(root *os.Root, name string, mode fs.FileMode)) {
	if glob == "" {
		return
	}
	root, err := os.OpenRoot(work)
	if err != nil {
		return
	}
	defer root.Close()
	names, _ := doublestar.Glob(root.FS(), path.Clean(glob), doublestar.WithNoFollow())
	for _, name := range names {
		if info, err := root.Lstat(name); err == nil && !info.IsDir() && !behindSymlink(root, name) {
			visit(root, name, info.Mode())
		}
	}
}

func behindSymlink(root *os.Root, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
			return true
		}
	}
	return false
}
