Creator "igraph version 1.0.1 Sat Jan  2 18:03:04 2027"
Version 1
graph
[
  directed 1
  node
  [
    id 0
    name "Åsa &amp; &quot;Co&quot;"
    latitude 59.9
    longitude 10.7
  ]
  node
  [
    id 1
    name "Bo"
    latitude 40.7
    longitude -74
  ]
  node
  [
    id 2
    name "007"
    latitude 0
    longitude 1
  ]
  edge
  [
    source 0
    target 1
    weight 2
    relation "work"
  ]
  edge
  [
    source 0
    target 1
    weight 0.5
    relation "play"
  ]
  edge
  [
    source 1
    target 0
    weight 1
    relation "work"
  ]
]
