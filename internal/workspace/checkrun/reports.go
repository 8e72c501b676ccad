package checkrun

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

// reportFiles finds the JUnit files that a check writes: those that match its glob,
// or with none, those of Maven and Gradle.
type reportFiles struct {
	work, glob string
	java       bool // the work tree has a Maven or Gradle build
	known      map[string]fs.FileInfo
}

// watchReports sees to it that no report from before the check is read as the check's.
func watchReports(work, glob string) (*reportFiles, error) {
	if glob != "" && (!doublestar.ValidatePattern(glob) || !fs.ValidPath(path.Clean(glob))) {
		return nil, fmt.Errorf("junit pattern %q is not a glob inside the work tree; write one like reports/*.xml", glob)
	}
	r := &reportFiles{work: work, glob: glob, known: map[string]fs.FileInfo{}}
	r.each(func(root *os.Root, name string, info fs.FileInfo) {
		if glob == "" || root.Remove(name) != nil {
			r.known[name] = info
		}
	})
	return r, nil
}

// readNew reads the reports that were written since it last looked.
func (r *reportFiles) readNew(found *findings) {
	if r.glob == "" && !r.java {
		return
	}
	r.each(func(root *os.Root, name string, info fs.FileInfo) {
		old := r.known[name]
		if !info.Mode().IsRegular() || old != nil && old.ModTime().Equal(info.ModTime()) && old.Size() == info.Size() {
			return
		}
		r.known[name] = info
		// The check may be running, and must not make us wait by putting a pipe here.
		file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			found.breaks("its JUnit report cannot be read: " + err.Error())
			return
		}
		defer file.Close()
		found.readJUnit(file)
	})
}

// each visits the reports that are no folder and lie behind no symlink.
func (r *reportFiles) each(visit func(root *os.Root, name string, info fs.FileInfo)) {
	root, err := os.OpenRoot(r.work)
	if err != nil {
		return
	}
	defer root.Close()
	var names []string
	if r.glob == "" {
		names = r.javaReports(root.FS())
	} else {
		names, _ = doublestar.Glob(root.FS(), path.Clean(r.glob), doublestar.WithNoFollow())
	}
	for _, name := range names {
		if info, err := root.Lstat(name); err == nil && !info.IsDir() && !behindSymlink(root, name) {
			visit(root, name, info)
		}
	}
}

var (
	javaBuildFiles = []string{"pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}
	// javaReportGlobs gives the reports in each build folder.
	javaReportGlobs = map[string]string{"target": "{surefire,failsafe}-reports/TEST-*.xml", "build": "test-results/**/TEST-*.xml"}
)

// javaReports returns Maven's and Gradle's reports, and notes whether there is such a build.
func (r *reportFiles) javaReports(tree fs.FS) (names []string) {
	_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, _ error) error {
		switch base := path.Base(name); {
		case entry == nil || name == ".":
		case !entry.IsDir():
			r.java = r.java || slices.Contains(javaBuildFiles, base)
		case javaReportGlobs[base] != "":
			if folder, err := fs.Sub(tree, name); err == nil {
				reports, _ := doublestar.Glob(folder, javaReportGlobs[base], doublestar.WithNoFollow())
				for _, report := range reports {
					names = append(names, path.Join(name, report))
				}
			}
			return fs.SkipDir
		case strings.HasPrefix(base, "."), base == "node_modules", base == "site-packages":
			return fs.SkipDir
		}
		return nil
	})
	return names
}

func behindSymlink(root *os.Root, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
			return true
		}
	}
	return false
}
