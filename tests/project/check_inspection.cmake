# Checks that FILE is the JSON of `throng inspect --json --limit 2` for a save of the bullet storm.
file(READ ${FILE} shown)
string(JSON tick GET "${shown}" resources throng.Time tick)
string(JSON entities LENGTH "${shown}" entities)
string(JSON speed GET "${shown}" entities 0 components bullets.Wander speed)
if(NOT (tick EQUAL 8 AND entities EQUAL 6 AND speed EQUAL 10))
  message(FATAL_ERROR "inspect shows tick ${tick}, ${entities} entities and speed ${speed}")
endif()
