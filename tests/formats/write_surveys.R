# Saves table.csv for SPSS, Stata and SAS, with value labels and user-defined missing values where a format has them.
plain <- read.csv("table.csv", encoding = "UTF-8")
plain$day <- as.Date(plain$day)
haven::write_xpt(plain, "table.xpt", version = 8)
haven::write_sas(plain, "table.sas7bdat")

coded <- plain
coded$region <- factor(plain$region)
coded$x[is.na(plain$x)] <- haven::tagged_na("a")
haven::write_dta(coded, "table.dta")
coded$x <- haven::labelled_spss(ifelse(is.na(plain$x), -9, plain$x), c(refused = -9), na_values = -9)
haven::write_sav(coded, "table.sav")
