package main

import (
	"fmt"
	"log"

	"example.org/spoold/internal/job"
	"example.org/spoold/internal/render"
)

func main() {
	j := job.Job{Fields: map[string]string{"name": "Oats", "size": " 500 G "}, Item: "200000000001", Copies: 3, Across: 2}
	for template, text := range map[string]string{
		"{name}\n":                          "TEXT Oats\n",
		"{name|upper}\n{size|trim|lower}\n": "TEXT OATS\nTEXT 500 g\n",
		"{{new} {name|lower}":               "TEXT {new} oats\n",
	} {
		want := "BEGIN 2\n" + text + "EAN13 2000000000015\nPRINT 3\n"
		if got, err := render.Label(template, j); err != nil || string(got) != want {
			log.Fatalf("%q: got %q, %v; expected %q", template, got, err, want)
		}
	}
	// A template that tmpl refuses may fail or be printed some other way, but not as a blank label.
	if got, err := render.Label("{name} {", j); err == nil && string(got) == "BEGIN 2\nTEXT \nEAN13 2000000000015\nPRINT 3\n" {
		log.Fatal("the error from tmpl was dropped, and the label is blank")
	}
	fmt.Println("every check has passed")
}
