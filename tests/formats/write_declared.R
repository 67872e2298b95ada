# Saves files whose meaning lies in their labels and formats.
sex <- haven::labelled(c(1, 2, 2), c(Male = 1, Female = 2))
haven::write_sav(data.frame(sex = sex, y = c("p", "q", "q")), "sex.sav")

days_since_1960 <- function(first) as.numeric(as.Date(first) - as.Date("1960-01-01")) + rep(0:1, 100)
declared <- data.frame(
  grade = c(rep(as.character(1:6), length.out = 199), "D"),
  a = structure(86400 * days_since_1960("2024-03-01"), format.sas = "DTDATE"),
  b = structure(86400 * days_since_1960("2023-03-01"), format.sas = "E8601DN"),
  c = structure(days_since_1960("2022-03-01"), format.sas = "YYMON")
)
haven::write_sas(declared, "declared.sas7bdat")
