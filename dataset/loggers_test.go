package dataset_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/simdist/simdist/dataset"
)

func TestNumericTime(t *testing.T) {
	var cases []tableCase
	for _, heading := range []string{
		"time_s", "t", "t (ms)", "t/s", "ts", "Milliseconds", "Year", "TimeUS", "unixtime", "GPSWeek", "elapsed", "Epoch", "x [s]",
		"sample", "RECORD", "Frame no.", "day", "Zeit/s", "decimal date", "msecs", "hrs", "tStamp",
	} {
		cases = append(cases,
			tableCase{name: heading, text: heading + ",v\n10,5\n20,7\n30,6\n", want: "5 7 6"},
			tableCase{name: heading + " falling", text: heading + ",v\n30,6\n20,7\n10,5\n", want: "5 7 6"})
	}
	for _, heading := range []string{"T", "t2m", "sentiment", "mm/year", "beats per minute", "US sales", "s", "steps"} {
		cases = append(cases, tableCase{name: heading, text: heading + ",v\n10,5\n20,7\n30,6\n", want: "10/5 20/7 30/6"})
	}
	runTables(t, dataset.AsItem, append(cases, []tableCase{
		{name: "out of order", text: "seconds,v\n10,5\n30,7\n20,6\n", want: "10/5 30/7 20/6", note: "--time 1"},
		{name: "after a value", text: "a,elapsed,b\n5,1,2\n3,2,2\n4,3,1\n", want: "5/1/2 3/2/2 4/3/1"},
		{name: "the only numbers", text: "date,seconds\n2024-03-01,1\n2024-03-02,2\n", want: "1 2"},
		{name: "t beside a time", text: "time,t,v\n0,20,5\n1,21,7\n", want: "20/5 21/7"},
		{name: "a numbered run", text: "time1,time2\n1,5\n2,7\n", want: "1/5 2/7"},
		{name: "two times", text: "time,seconds_elapsed,z\n1700000000000000000,0.01,5\n1700000000010000000,0.02,7\n", want: "5 7"},
		{name: "named", text: "v,Weg\n6,3\n7,2\n5,1\n", options: options{Time: "weg"}, want: "5 7 6"},
		{name: "none", text: "time,v\n2,5\n1,7\n", options: options{Time: "none"}, want: "2/5 1/7"},
		{name: "not there", text: "a,v\n2,5\n1,7\n", options: options{Time: "Weg"}, refusal: []string{"--time", "'Weg'"}},
		{name: "as in the first", first: "t,v\n0,1\n1,2\n", text: "t,v\n0,5\n2,7\n1,6\n", want: "5 7 6", note: "uneven"},
		{name: "an id", text: "sensorId,v\n7,5\n7,6\n", want: "5 6"},
		{name: "no id", text: "humid,v\n7,5\n7,6\n", want: "7/5 7/6"},
		{name: "year, month, day", text: "year,month,day,v\n2023,12,30,5\n2023,12,31,7\n2024,1,1,6\n", want: "5 7 6"},
		{name: "day first, falling", text: "Day,Month,Year,v\n1,1,2024,6\n31,12,2023,7\n30,12,2023,5\n", want: "5 7 6"},
		{name: "months by name", text: "year,month,v\n1949,November,5\n1949,December,7\n1950,January,6\n", want: "5 7 6"},
		{name: "min is no minute", text: "year,month,min,max\n2023,12,1,5\n2024,1,2,7\n", want: "1/5 2/7"},
		{name: "hours of a date", text: "date,hour,v\n2024-03-01,22,5\n2024-03-01,23,7\n2024-03-02,0,6\n", want: "5 7 6"},
		{name: "a buoy", text: "#YY MM DD hh mm WSPD\n#yr mo dy hr mn m/s\n2024 01 01 00 00 6\n2023 12 31 23 50 7\n2023 12 31 23 40 5\n", want: "5 7 6"},
		{name: "months out of order", text: "year,month,v\n2023,5,5\n2023,2,7\n2023,9,1\n2024,1,6\n", want: "5/5 2/7 9/1 1/6", note: "uneven"},
	}...))
}

func TestNewestFirst(t *testing.T) {
	runTables(t, dataset.AsItem, []tableCase{
		{name: "month first", text: "02/01/2024,6\n01/31/2024,7\n01/30/2024,5\n", want: "5 7 6"},
		{name: "either first", text: "01/01/24,6\n12/01/23,7\n11/01/23,5\n", want: "5 7 6"},
		{name: "over a century's end", text: "31.12.99;5\n01.01.00;7\n", want: "5 7"},
		{name: "a date and a time", text: "date,time,v\n2024-03-01,12:00,6\n2024-03-01,11:00,7\n2024-03-01,10:00,5\n", want: "5 7 6"},
		{name: "months and short years", text: "Month,v\nJan-24,6\nDec-23,7\nNov-23,5\n", want: "5 7 6"},
		{name: "the same, oldest first", text: "Month,v\nDec-23,5\nJan-24,7\nFeb-24,6\n", want: "5 7 6"},
		{name: "months and days", text: "Day,v\nFeb 01,6\nJan 31,7\nJan 30,5\n", want: "5 7 6"},
		{name: "unreadable dates", text: "date,v\n2024Q3,6\n2024Q2,7\n2024Q1,5\n", want: "6 7 5", note: "'date' cannot be read"},
		{name: "unreadable weeks", text: "week,v\n2024-W03,6\n2024-W02,7\n2024-W01,5\n", want: "6 7 5", note: "'week' cannot be read"},
		{name: "dates with spaces", text: "date,a,b\n1 3 2024,1.5,-2\n2 3 2024,3,4.25\n", want: "1.5/-2 3/4.25", note: "cannot be read"},
		{name: "with a tie", text: "time,v\n2,6\n2,7\n1,5\n", want: "5 7 6", note: "uneven"},
		{name: "a step back", text: "time,v\n1,5\n3,7\n2,6\n", want: "5 7 6", note: "uneven"},
		{name: "an index is no time", text: ",v\n2,5\n1,7\n0,6\n", want: "5 7 6"},
	})
	runTables(t, dataset.AsSet, []tableCase{
		{name: "columns", text: "year,a,b\n2003,3,\n2002,2,5\n2001,1,4\n", want: "1 2 3 | 4 5"},
		{name: "rows stay", text: "date,label,a,b\n2024-03-02,x,1,2\n2024-03-01,y,3,4\n", want: "x: 1 2 | y: 3 4"},
		{name: "a counter of rows", text: "sample,a,b\n1,1,2\n2,3,4\n", want: "1 2 | 3 4", note: "--items columns"},
	})
}

func TestHeadersOfSeveralRows(t *testing.T) {
	const (
		prices = "Price,Close,Close,Volume\nTicker,A,B,A\nDate,,,\n2024-03-01,1,2,3\n2024-03-02,4,5,6\n"
		units  = "names or units"
	)
	runTables(t, dataset.AsItem, []tableCase{
		{name: "a logger", text: "\"LOG5\",\"Ridge\",\"M300\",\"4412\"\nTIMESTAMP,RECORD,Air\nTS,RN,Deg C\n,,Avg\n2024-03-01,0,5\n2024-03-02,1,7\n", want: "5 7", note: units},
		{name: "a title as wide", text: "LOG5,Ridge,4412\nTIMESTAMP,RECORD,Air\nTS,RN,Deg C\n2024-03-01,0,5\n2024-03-02,1,7\n", want: "5 7", note: units},
		{name: "an event", text: "Cellar\n#,\"Date Time, GMT\",Temp,Attached\n1,2024-03-01,5,Logged\n2,2024-03-02,7,\n3,2024-03-03,6,\n", want: "5 7 6"},
		{name: "an oscilloscope", text: "x-axis,1,2\nsecond,Volt,Volt\n-0.1,5,1\n0,7,2\n0.1,6,3\n", want: "5/1 7/2 6/3", note: units},
		{name: "settings", text: "X,CH1,Start,Increment,\nSequence,Volt,-2e-02,1e-03\n0,5,\n1,7,\n2,6,\n", want: "5 7 6", note: units},
		{name: "a short unit", text: "X,a\ns,V\n0,5\n1,7\n", want: "5 7", note: units},
		{name: "prices", text: prices, want: "1/2/3 4/5/6"},
		{name: "from the top row", text: prices, options: options{Columns: []string{"volume"}}, want: "3 6"},
		{name: "from another row", text: prices, options: options{Columns: []string{"B"}}, want: "2 5"},
		{name: "from two rows", text: prices, options: options{Columns: []string{"Close A"}}, want: "1 4"},
		{name: "not enough", text: prices, options: options{Columns: []string{"Close"}}, refusal: []string{"several"}},
		{name: "matched", first: prices, text: "Price,Volume,Close,Close\nTicker,A,B,A\nDate,,,\n2024-03-01,3,2,1\n2024-03-02,6,5,4\n", want: "1/2/3 4/5/6"},
		{name: "matched below settings", first: "Device,P\na,b\n1,2\n3,4\n", text: "Device,P\nb,a\n2,1\n4,3\n", want: "1/2 3/4", note: units},
		{name: "depths", text: "time,T,T\ndepth,10,20\n2024-03-01,1,2\n2024-03-02,3,4\n", want: "1/2 3/4", note: units},
		{name: "one column", text: "Air\n°C\n5\n7\n", want: "5 7", note: units},
		{name: "a ruler", text: "a     b\n----  ----\n1     2\n3     4\n", want: "1/2 3/4", note: units},
		{name: "units with spaces", text: "a b\ndeg C m\n1 2\n3 4\n", want: "1/2 3/4", note: units},
	})
}

func TestMarksOfMissingValues(t *testing.T) {
	marks := options{Missing: []string{"***", "-999", "#bad"}}
	runTables(t, dataset.AsItem, []tableCase{
		{name: "a point", text: "DATE,v\n2024-03-01,.\n2024-03-02,7\n", want: "NaN 7"},
		{name: "words and numbers", text: "a;b\n***;***\n-999,0;1\n2;-999\n#bad;3\n", options: marks, want: "NaN/NaN NaN/1 2/NaN NaN/3"},
		{name: "mostly missing", text: "a,b\n1,***\n2,***\n3,4\n", options: marks, want: "1/NaN 2/NaN 3/4"},
	})
	runTables(t, dataset.AsSet, []tableCase{
		{name: "padding", text: "1.5,2,3\n4,5,-999\n", options: marks, want: "1.5 2 3 | 4 5"},
		{name: "an empty column", text: "1,2,,4\n2,3,,5\n", want: "1 2 NaN 4 | 2 3 NaN 5"},
		{name: "a spacer after the labels", text: "label,,a,b\nx,,1,2\ny,,3,4\n", want: "x: 1 2 | y: 3 4"},
	})
}

func TestUnlikeColumnsAreRefused(t *testing.T) {
	runTables(t, dataset.AsItem, []tableCase{
		{name: "each lacks one", first: "x,y,z\n1,,3\n4,,6\n", text: "x,y,z\n1,2,\n4,5,\n", refusal: []string{"'y'", "'z'", "--columns"}},
		{name: "one lacks one", first: "x,y\n1,2\n4,5\n", text: "x,y\n1,NA\n4,NA\n", refusal: []string{"'y'", "--columns"}},
		{name: "with no headings", first: "1.5,NA,3\n4,NA,6\n", text: "1.5,2,NA\n4,5,NA\n", refusal: []string{"column 2", "column 3"}},
		{name: "both lack the same", first: "a,b\n1,NaN\n2,NaN\n", text: "b,a\nNaN,1\nNaN,2\n", want: "1 2"},
		{name: "other events", first: "v,on,off\n1,Logged,\n2,,\n", text: "v,on,off\n1,,\n2,,Logged\n", want: "1 2"},
		{name: "moved", first: "a,b,c\n1,2,3\n4,5,6\n", text: "b,a,d\n2,1,3\n5,4,6\n", refusal: []string{"'a'", "--columns"}},
	})
}

func TestLongTables(t *testing.T) {
	const (
		want    = "1 2 3 | 7 8"
		grouped = "pump,time,v\np,1,1\np,2,2\np,3,3\nq,1,7\nq,2,8\n"
		onEnd   = "id,time,v\np,1,1\np,2,2\np,3,3\nq,4,7\nq,5,8\n"
	)
	ambiguous := []string{"--id", "--items"}
	runTables(t, dataset.AsSet, []tableCase{
		{name: "by item", text: grouped, want: want},
		{name: "by time", text: "ts,sensor_id,v\n1,90,1\n1,20,7\n2,90,2\n2,20,8\n3,90,3\n", want: want},
		{name: "a time to prove", text: "Unit ID,time_s,v\n5,1,1\n5,2,2\n5,3,3\n6,1,7\n6,2,8\n", want: want},
		{name: "newest first", text: "date,site,v\n2024-03-03,p,3\n2024-03-02,p,2\n2024-03-02,q,8\n2024-03-01,p,1\n2024-03-01,q,7\n", want: want},
		{name: "no header", text: "p,2024-03-01,1\np,2024-03-02,2\np,2024-03-03,3\nq,2024-03-01,7\nq,2024-03-02,8\n", want: want},
		{name: "a key for the rows", text: "id,unit,site,year,month,v\n1,m,p,2023,12,1\n2,m,p,2024,1,2\n3,m,p,2024,2,3\n4,m,q,2023,12,7\n5,m,q,2024,1,8\n", want: want},
		{name: "channels and labels", text: "id,t,x,y,label\np,0,1,2,a\nq,0,5,6,b\np,1,3,4,a\nq,1,7,8,\n", want: "a: 1/2 3/4 | b: 5/6 7/8"},
		{name: "labels are no ids", text: "class,time,a,b\nx,1,1,2\nx,2,3,4\ny,1,5,6\n", want: "x: 1 2 | x: 3 4 | y: 5 6"},
		{name: "named", text: "Nr,Weg,v\n1,0,1\n2,0,7\n1,1,2\n2,1,8\n1,2,3\n", options: options{ID: "Nr", Time: "Weg"}, want: want},
		{name: "with no time", text: "Nr,v\n1,1\n2,7\n1,2\n2,8\n1,3\n", options: options{ID: "1"}, want: want},
		{name: "shuffled", text: "id,time,v\np,2,2\nq,2,8\np,3,3\nq,1,7\np,1,1\n", options: options{ID: "id"}, want: want, note: "sorted"},
		{name: "one id after many", first: grouped, text: "pump,time,v\nr,1,4\nr,2,5\n", want: "4 5"},
		{name: "a query with no id", first: grouped, text: "time,v\n1,4\n2,5\n", options: options{ID: "pump"}, want: "4 5"},
		{name: "wide, with ids", text: "sensor_id,a,b\n1001,1,2\n9003,3,4\n", want: "1 2 | 3 4"},
		{name: "wide, with dates", text: "name,date,a,b\np,2024-03-02,1,2\nq,2024-03-01,3,4\nr,2024-03-03,5,6\n", want: "1 2 | 3 4 | 5 6", note: "--items columns"},
		{name: "a status", text: "time,state,a,b\n1,on,1,5\n2,off,2,6\n3,on,3,7\n4,off,4,8\n", want: "1 2 3 4 | 5 6 7 8", note: "--id 2"},
		{name: "a row of totals", text: grouped + "Total,,21\n", refusal: []string{"line 7", "'Total'"}},
		{name: "ids and no time", text: "id,x,y\np,1,2\np,3,4\nq,5,6\n", want: "1 2 | 3 4 | 5 6", note: "--id 1"},
		{name: "numbers for names", text: "time,store,v\n1,4,1\n2,4,2\n1,6,7\n2,6,8\n", want: "4 4 6 6 | 1 2 7 8", note: "--id 2"},
		{name: "told of rows", text: grouped, options: options{Items: "rows"}, want: "1 | 2 | 3 | 7 | 8"},
		{name: "end to end", text: onEnd, refusal: ambiguous},
		{name: "out of order", text: "id,time,v\np,2,2\nq,2,8\np,3,3\nq,1,7\np,1,1\n", refusal: ambiguous},
		{name: "a numbered run", text: "id,time,v1,v2\np,1,1,2\np,2,3,4\nq,1,5,6\nq,2,7,8\n", refusal: ambiguous},
		{name: "two labels", text: "id,time,v,label\np,1,1,a\np,2,2,b\nq,1,3,a\n", refusal: []string{"line 3", "'p'"}},
		{name: "a row with no id", text: "id,time,v\np,1,1\n,2,2\nq,1,3\nq,2,4\n", refusal: []string{"line 3", "'id'"}},
	})
	runTables(t, dataset.AsItem, []tableCase{
		{name: "as an item", text: grouped, refusal: []string{"long", "'pump'", "2 items"}},
		{name: "end to end as an item", text: onEnd, want: "1 2 3 7 8"},
	})
}

func TestShorterTestSeries(t *testing.T) {
	const train = "1,0.5,1.5,2\n2,2.5,3.5,4\n"
	runTables(t, dataset.AsLabeledSet, []tableCase{
		{name: "labels that differ", first: train, text: "1,7,8\n2,9,9\n", want: "1: 7 8 | 2: 9 9"},
		{name: "named as a test", file: "X_TEST.csv", first: train, text: "1,7,8\n1,9,9\n", want: "1: 7 8 | 1: 9 9"},
		{name: "told", first: train, text: "1,7,8\n3,9,9\n", options: options{Labels: "first"}, want: "1: 7 8 | 3: 9 9"},
		{name: "all alike", first: train, text: "1,7,8\n1,9,9\n", want: "1 7 8 | 1 9 9", note: "--labels"},
		{name: "under a header", first: train, text: "a,b,c\n1,7,8\n2,9,9\n", want: "1 7 8 | 2 9 9"},
		{name: "dated rows", first: "date,class,a,b\n2024-03-01,x,1,2\n", text: "date,a,b\n2024-03-02,3,4\n2024-03-03,5,6\n", want: "3 4 | 5 6", note: "--items columns"},
	})
}

func TestTimes(t *testing.T) {
	dir := t.TempDir()
	march := func(day, hour int) float64 { return float64(time.Date(2024, 3, day, hour, 0, 0, 0, time.UTC).Unix()) }
	for _, c := range []struct {
		role       dataset.Role
		text, want string // of the last item
		first      float64
		dated      bool
	}{
		{dataset.AsItem, "When,v\n# a remark\n\"Mar 2, 2024\",1\n,\n\"Mar 1, 2024\",2\n", "When: Mar 1, 2024|Mar 2, 2024", march(1, 0), true},
		{dataset.AsItem, "date;time;v\n13.03.24;10:00;1\n13.03.24;11:00;2\n", "date time: 13.03.24 10:00|13.03.24 11:00", march(13, 10), true},
		{dataset.AsItem, "year,month,day,v\n2024,3,5,1\n2024,3,6,1\n", "year month day: 2024 3 5|2024 3 6", march(5, 0), true},
		{dataset.AsItem, "date,v\n20240305,1\n20240306,1\n", "date: 20240305|20240306", march(5, 0), true},
		{dataset.AsItem, "Month,v\nMar-24,1\nSep-24,1\nMar-25,1\n", "Month: Mar-24|Sep-24|Mar-25", march(1, 0), true},
		{dataset.AsItem, "Price,Close\nTicker,A\nDate,\n2024-03-05,1\n2024-03-06,1\n", "Date: 2024-03-05|2024-03-06", march(5, 0), true},
		{dataset.AsItem, "time,v\n01:00,1\n02:00,1\n", "time: 01:00|02:00", 3600, false},
		{dataset.AsSet, "t,a,b\n0.50,1,2\n1.00,3,4\n1.50,5,\n", "t: 0.50|1.00", 0.5, false},
		{dataset.AsSet, "id,time,v\np,1,1\nq,09,2\np,2,3\nq,08,4\n", "time: 08|09", 8, false},
	} {
		s := read(t, options{}, c.role, save(t, dir, "t.csv", c.text))[0]
		times, texts := s.Times[len(s.Items)-1], []string{}
		for step := range times.Values {
			texts = append(texts, times.Text(step))
		}
		if got := times.Name + ": " + strings.Join(texts, "|"); got != c.want || math.Abs(times.Values[0]-c.first) > 0 || times.Dated != c.dated {
			t.Errorf("%q: got %s, %+v", c.text, got, times)
		}
	}
	folder := tree(t, map[string]string{"1.csv": "v\n1\n2\n", "2.csv": "time,v\n7,1\n8,2\n"})
	if s := read(t, options{}, dataset.AsSet, folder)[0]; fmt.Sprint(s.Times[0].Values, s.Times[0].Text(0), s.Times[1].Text(1)) != "[]8" {
		t.Errorf("the times of a folder are %+v", s.Times)
	}
	if s := read(t, options{Resize: []int{1}}, dataset.AsSet, folder)[0]; s.Times != nil {
		t.Errorf("resized items have the times %+v", s.Times)
	}
}

func TestSummaryGivesTheLayout(t *testing.T) {
	text := "Plant 4\n\npump;Zeit;flow;state\n;s;l/s;\np;2;1,5;on\np;1;2;on\nq;2;3;on\nq;1;;on\n"
	s := read(t, options{}, dataset.AsSet, save(t, t.TempDir(), "t.csv", text))[0]
	mentions(t, s.Summary, "2 series of 2 values", "an item for each value of column 'pump'", "values from column 'flow'", "time from column 'Zeit'",
		"skipped column 'state'", "a header of 2 rows", "line 5", "semicolons", "decimal commas", "newest is first", "1 missing")
	if fmt.Sprint(s.Names) != "[p q]" {
		t.Errorf("the names are %q", s.Names)
	}
}
