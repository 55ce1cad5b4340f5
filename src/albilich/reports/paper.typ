#let tones = (
  good: rgb("0b6b45"), conditional: rgb("8a5300"), open: rgb("1758b0"), bad: rgb("b3261e"), plain: luma(90),
)
#let quiet(body) = text(size: 8.5pt, fill: tones.plain, body)
#let mark(tone, words) = text(fill: tones.at(tone), smallcaps(words))
#let inset(body) = block(inset: (left: 1em, y: 0.2em), stroke: (left: 0.6pt + luma(190)), width: 100%, body)

// Shrunk if it is wider than the room, or taller than a page.
#let shrunk(body, room) = {
  let size = measure(body)
  let factor = calc.min(room / calc.max(size.width, 1pt), 22cm / calc.max(size.height, 1pt))
  if factor < 1 { scale(factor * 100%, reflow: true, box(width: size.width, body)) } else { body }
}
#let fit(body) = box(layout(room => shrunk(box(body), room.width)))
#let shown(body) = block(width: 100%, above: 0.9em, below: 0.9em, align(center, {
  if body.func() == math.equation { layout(room => shrunk(body, room.width)) } else { body }
}))

// A line that goes on from the one before has an arrow in the margin.
#let listing(..lines) = block(width: 100%, inset: (left: 12pt, rest: 6pt), fill: luma(246), layout(room => {
  set text(top-edge: 0.8em, bottom-edge: -0.2em)
  for (line, more) in lines.pos() {
    block(spacing: 1.5pt, height: 0.85em, {
      if more { place(dx: -9pt, text(size: 7pt, fill: tones.plain, sym.arrow.r.hook)) }
      if line.len() > 40 { shrunk(raw(line), room.width) } else { raw(line) }
    })
  }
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
  show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
  show link: set text(fill: tones.open)
  show table: set par(justify: false)
  align(center, { set par(justify: false); text(size: 16pt, weight: "bold", title); parbreak(); quiet(subtitle) })
  body
}
