#let tones = (
  good: rgb("0b6b45"), conditional: rgb("8a5300"), open: rgb("1758b0"), bad: rgb("b3261e"), plain: luma(90),
)
#let quiet(body) = text(size: 8.5pt, fill: tones.plain, body)
#let mark(tone, words) = text(fill: tones.at(tone), smallcaps(words))
#let inset(body) = block(inset: (left: 1em, y: 0.2em), stroke: (left: 0.6pt + luma(190)), width: 100%, body)

// A displayed formula, shrunk if it is wider than the page.
#let shown(body) = block(width: 100%, above: 0.9em, below: 0.9em, layout(room => {
  let width = measure(body).width
  let wide = body.func() == math.equation and width > room.width
  align(center, if wide { scale(room.width / width * 100%, reflow: true, box(width: width, body)) } else { body })
}))

#let notice(tone, title, body) = block(
  width: 100%, above: 1.5em, inset: 10pt, fill: tones.at(tone).lighten(93%), stroke: (left: 2.5pt + tones.at(tone)),
  { text(size: 12pt, weight: "bold", fill: tones.at(tone), title); parbreak(); body },
)

#let statement(anchor, name, remark, body) = {
  block(sticky: true, above: 1.6em, below: 0.7em)[#strong(name)#label(anchor) #h(0.4em) #quiet(remark)]
  body
}

#let proof(body, remark) = {
  body
  block(above: 0.8em, width: 100%, { quiet(remark); h(1fr); $square$ })
}

#let paper(title, subtitle, body) = {
  set document(title: title)
  set page(margin: (x: 2.6cm, y: 2.4cm), footer: context quiet[#title #h(1fr) #counter(page).display()])
  set text(font: "New Computer Modern", size: 10.5pt)
  set par(justify: true, spacing: 0.95em, leading: 0.6em)
  set list(spacing: 0.7em)
  set enum(spacing: 0.7em)
  set table(align: left, stroke: (_, row) => if row == 0 { (bottom: 0.5pt) })
  show heading: set block(above: 1.5em, below: 0.9em)
  show heading.where(level: 1): set text(size: 12pt)
  show heading.where(level: 2): set text(size: 10.5pt, weight: "regular", style: "italic")
  show link: set text(fill: tones.open)
  show raw.where(block: true): set par(justify: false)
  show raw.where(block: true): set block(width: 100%, inset: 6pt, fill: luma(246))
  align(center, { set par(justify: false); text(size: 16pt, weight: "bold", title); parbreak(); quiet(subtitle) })
  body
}
