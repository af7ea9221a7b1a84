# yaml-language-server: $schema=../../gateway/src/main/resources/specs/request.schema.json
# Draws a chart, and hands it back as an artifact.
harness: codex
model: scripted
prompt: |
  Draw sales.txt as a bar chart in out/sales.svg.
  RUN: mkdir out && sh chart.sh <sales.txt >out/sales.svg
workspace:
  files:
    - { path: sales.txt, content: "40\n65\n90\n" }
    - path: chart.sh
      content: |
        echo '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 40" fill="teal">'
        y=0
        while read -r value; do
          echo "<rect y='$((y += 10))' width='$value' height='8'/>"
        done
        echo '</svg>'
artifacts: [out/*.svg]
