package npy

import (
	"archive/zip"
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"
)

func TestHalf(t *testing.T) {
	for bits := range 1 << 16 {
		exponent, fraction := bits>>10&31, float64(bits&1023)
		want := math.Ldexp(1024+fraction, exponent-25)
		switch {
		case exponent == 0:
			want = math.Ldexp(fraction, -24)
		case exponent == 31 && fraction == 0:
			want = math.Inf(1)
		case exponent == 31:
			want = math.NaN()
		}
		if bits >= 1<<15 {
			want = -want
		}
		if got := float64(Half(uint16(bits))); got != want && (!math.IsNaN(got) || !math.IsNaN(want)) {
			t.Fatalf("Half(%#x) = %v, want %v", bits, got, want)
		}
	}
}

func TestQuadruplePrecisionIsRefused(t *testing.T) {
	one := append(make([]byte, 14), 0xff, 0x3f)
	third := append(bytes.Repeat([]byte{0x55}, 14), 0xfd, 0x3f)
	for _, raw := range [][]byte{one, third} {
		if values, err := extended(raw, 16); err == nil {
			t.Errorf("%x is read as %v", raw, values)
		}
	}
}

func TestHeadersOfOtherWriters(t *testing.T) {
	for _, text := range []string{
		"{'descr': '|u1', 'fortran_order': False, 'shape': (2L, 1L), }\n",
		"{'descr': '<u1', 'fortran_order': True, 'shape': (2,1)}  ",
		`{"shape":(2,1,),"fortran_order":False,"descr":"uint8"}`,
		"{ u'fortran_order' : False ,\n\t'shape' : [ 2 , 1 ] , 'descr' : u'B' }\n",
	} {
		file := append(frame(text), 7, 8)
		if a, err := Open(bytes.NewReader(file), int64(len(file)), 2); err != nil || Tuple(a.Shape) != "(2, 1)" {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestDamagedHeadersAreRefused(t *testing.T) {
	for _, text := range []string{
		"{'descr': '|u1', 'shape': (2,)}",
		"{'descr': '|u1', 'fortran_order': False, 'shape': (-2,)}",
		"{'descr': '|u1', 'fortran_order': False, 'shape': (2.0,)}",
		"{'descr': '|u1', 'fortran_order': False, 'shape': (2,), 'shape': (1, 2)}",
		"{'descr': '', 'fortran_order': False, 'shape': (2,)}",
	} {
		file := append(frame(text), 7, 8)
		if _, err := Open(bytes.NewReader(file), int64(len(file)), 2); !errors.Is(err, errBadHeader) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

// archive returns an .npz of three integers and two strings.
func archive(tb testing.TB) []byte {
	var file bytes.Buffer
	z := zip.NewWriter(&file)
	numbers, _ := z.Create("numbers.npy")
	err := WriteIntegers(numbers, []int{3, 1}, []int64{-1, 0, 1<<62 + 1})
	texts, _ := z.Create("texts.npy")
	if err := errors.Join(err, WriteStrings(texts, []string{"日本", "7"}), z.Close()); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

func TestArchive(t *testing.T) {
	file := archive(t)
	a, err := OpenArchive(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	var numbers []int64
	var texts []string
	err = errors.Join(
		a.Read("numbers", func(a *Array) (err error) { numbers, err = Integers(a); return err }),
		a.Read("texts", func(a *Array) (err error) { texts, err = Strings(a); return err }))
	if err != nil || !slices.Equal(numbers, []int64{-1, 0, 1<<62 + 1}) || !slices.Equal(texts, []string{"日本", "7"}) {
		t.Errorf("got %v, %q, %v", numbers, texts, err)
	}
	if a.Read("absent", nil) == nil {
		t.Error("an absent array was read")
	}
}

// readers take an array as values and as labels.
func readers(t *testing.T) []func(*Array) error {
	count := func(a *Array, n int, err error) error {
		if err == nil && n != a.Len {
			t.Fatalf("%d elements for the shape %v", n, a.Shape)
		}
		return err
	}
	return []func(*Array) error{
		func(a *Array) error { values, err := Values[float32](a); return count(a, len(values), err) },
		func(a *Array) error { texts, err := Strings(a); return count(a, len(texts), err) },
	}
}

func FuzzArray(f *testing.F) {
	for _, descr := range []string{"|b1", ">i2", "<u8", "<f2", ">f4", "<f8", "<f16", "float32"} {
		file := frame("{'descr': '" + descr + "', 'fortran_order': True, 'shape': (2, 2)}")
		for _, size := range []int{4, 8, 16, 32, 64} {
			f.Add(slices.Concat(file, make([]byte, size)))
		}
	}
	f.Add(append(header("<U2", []int{1}), "a\x00\x00\x00\x00\x00\x00\x00"...))
	f.Add(append(header("|S2", []int{2, 1}), "abc\x00"...))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, read := range readers(t) {
			if a, err := Open(bytes.NewReader(data), int64(len(data)), 1<<20); err == nil {
				_ = read(a)
			}
		}
	})
}

func FuzzArchive(f *testing.F) {
	f.Add(archive(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		archive, err := OpenArchive(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return
		}
		for _, name := range archive.Names {
			for _, read := range readers(t) {
				_ = archive.Read(name, read)
			}
		}
	})
}
